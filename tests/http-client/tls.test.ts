import https from "node:https";
import net from "node:net";
import { expect, test } from "vitest";
import { issue } from "./certificates";
import { httpReceiver, listen, portInThread, startHttpClient } from "./support";

const root = await issue();
const intermediate = await issue({ issuer: root });
const names = ["secure.test"];
const loopback = { addresses: ["127.0.0.1"] };
const trusting = () =>
  startHttpClient({ ca: root.cert, zone: { "secure.test": loopback, "other.test": loopback } });

async function httpsReceiver([leaf, ...chain], options = {}) {
  const requests = [];
  const cert = [leaf, ...chain].map((link) => link.cert).join("");
  const server = https.createServer({ key: leaf.key, cert, ...options }, ({ socket }, response) => {
    requests.push({ servername: socket.servername, resumed: socket.isSessionReused() });
    response.writeHead(200, { connection: "close" }).end();
  });
  const listener = await listen(server);
  return Object.assign(listener, { requests, url: `https://secure.test:${listener.port}` });
}

test.each(["TLSv1.2", "TLSv1.3"])(
  "delivers over %s, names the host and resumes the session",
  async (maxVersion) => {
    const receiver = await httpsReceiver([await issue({ issuer: intermediate, names }), intermediate], {
      maxVersion,
    });
    const { post } = await trusting();
    const { failure, timing } = await post(receiver.url);
    expect([failure, Object.keys(timing)]).toEqual([
      null,
      ["dns_ms", "connect_ms", "tls_ms", "first_byte_ms"],
    ]);
    await post(receiver.url);
    expect(receiver.requests).toMatchObject([
      { servername: "secure.test", resumed: false },
      { resumed: true },
    ]);

    expect((await post(`https://other.test:${receiver.port}`)).failure.type).toBe(
      "certificate_name_mismatch",
    );
  },
);

test("busy TLS connections are all kept alive", async () => {
  // In a thread of its own, the receiver can answer before Node has reported the write as done.
  const { key, cert } = await issue({ issuer: root, names });
  const port = await portInThread(
    `require("node:https").createServer(workerData, (request, response) => response.end(String(request.socket.remotePort)))
       .listen(0, "127.0.0.1", function () { parentPort.postMessage(this.address().port); });`,
    { key, cert },
  );
  const { post } = await trusting();
  const sockets = new Set();
  const sendInTurn = async () => {
    for (let sent = 0; sent < 50; sent++)
      sockets.add(String((await post(`https://secure.test:${port}`)).response.body));
  };
  await Promise.all(Array.from({ length: 20 }, sendInTurn));
  expect(sockets.size).toBeLessThanOrEqual(20);
});

test("an address in the URL must be in the certificate", async () => {
  const listed = await httpsReceiver([await issue({ issuer: root, names: ["127.0.0.1"] })]);
  const unlisted = await httpsReceiver([await issue({ issuer: root, names: ["localhost"] })]);
  const { post } = await trusting();
  expect((await post(`https://127.0.0.1:${listed.port}`)).failure).toBeNull();
  expect((await post(`https://127.0.0.1:${unlisted.port}`)).failure.type).toBe("certificate_name_mismatch");
});

const notAfter = new Date("2024-05-03T23:30:00Z");
const lapsed = await issue({ issuer: root, notAfter });
const stranger = await issue();
const future = { notBefore: new Date("2048-01-02T00:00:00Z"), notAfter: new Date("2049-01-01T00:00:00Z") };

test.each([
  ["certificate_expired", "The certificate expired on 3 May 2024.", { issuer: root, notAfter }, []],
  ["certificate_expired", "A certificate in the chain expired on 3 May 2024.", { issuer: lapsed }, [lapsed]],
  ["certificate_incomplete_chain", "without the intermediate", { issuer: intermediate }, []],
  ["certificate_untrusted", "self-signed", {}, []],
  ["certificate_untrusted", "private certificate authority", { issuer: stranger }, [stranger]],
  ["certificate_untrusted", "not valid until 2 January 2048", { issuer: root, ...future }, []],
  [
    "certificate_name_mismatch",
    "is for a.test, not for secure.test.",
    { issuer: root, names: ["a.test", "10.0.0.7"] },
    [],
  ],
])("%s: %s", async (type, words, leaf, chain) => {
  const { post } = await trusting();
  for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
    const receiver = await httpsReceiver([await issue({ names, ...leaf }), ...chain], { maxVersion });
    // The second try would pass if the first had left a session to resume.
    for (let tries = 0; tries < 2; tries++) {
      expect((await post(receiver.url)).failure).toEqual({ type, message: expect.stringContaining(words) });
    }
    expect(receiver.requests).toEqual([]);
    await expect.poll(() => receiver.open.size).toBe(0);
  }
});

test.each([
  ["offers only TLS 1.1", { minVersion: "TLSv1.1", maxVersion: "TLSv1.1" }],
  ["requires a client certificate", { requestCert: true, rejectUnauthorized: true }],
])("a receiver that %s is a TLS failure", async (_, options) => {
  const receiver = await httpsReceiver([await issue({ issuer: root, names })], options);
  const { post } = await trusting();
  expect((await post(receiver.url)).failure.type).toBe("tls_failure");
});

test("https:// to a plain port says so", async () => {
  const { port } = await httpReceiver();
  const { post } = await trusting();
  expect((await post(`https://secure.test:${port}`)).failure).toEqual({
    type: "tls_failure",
    message: expect.stringContaining("does not use TLS"),
  });
});

test.each(["end", "resetAndDestroy"])("a handshake that meets %s is a reset", async (close) => {
  const { port } = await listen(net.createServer((socket) => socket.once("data", () => socket[close]())));
  const { post } = await trusting();
  expect((await post(`https://secure.test:${port}`)).failure.type).toBe("connection_reset");
});

test("a stalled handshake ends at the deadline and frees the socket", async () => {
  const receiver = await listen(net.createServer((socket) => socket.resume()));
  const { post } = await trusting();
  expect((await post(`https://127.0.0.1:${receiver.port}`, { timeoutMs: 1000 })).failure).toEqual({
    type: "connect_timeout",
    message: expect.stringContaining("TLS handshake within 1 s"),
  });
  await expect.poll(() => receiver.open.size).toBe(0);
  expect(receiver.connections).toBe(1);
});
