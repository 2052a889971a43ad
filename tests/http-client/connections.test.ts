import { once } from "node:events";
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeError } from "@/lib/platform/http-client/failures";
import {
  canListenOn,
  freezeTimers,
  httpReceiver,
  listen,
  portInThread,
  rawReceiver,
  skippableClock,
  startHttpClient,
} from "./support";

const OK = "HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n";
const zone = { "receiver.test": { addresses: ["127.0.0.1"] } };

/** A port whose listener never accepts and whose queue is full, so that the kernel ignores further callers. */
async function unresponsivePort() {
  const port = await portInThread(
    `const server = require("node:net").createServer().listen({ host: "127.0.0.1", port: 0, backlog: 1 }, () => {
       parentPort.postMessage(server.address().port);
       Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
     });`,
  );
  const fillers = Array.from({ length: 4 }, () => net.connect(port, "127.0.0.1").on("error", () => {}));
  await once(fillers[0], "connect");
  onTestFinished(() => {
    for (const socket of fillers) socket.destroy();
  });
  return port;
}

test("keeps a connection alive, also after a large error page, and times only what happened", async () => {
  const receiver = await httpReceiver((_, response) => response.writeHead(500).end("x".repeat(50_000)));
  const { post } = await startHttpClient({ zone });
  const phases = async () => Object.keys((await post(`http://receiver.test:${receiver.port}`)).timing);
  expect(await phases()).toEqual(["dns_ms", "connect_ms", "first_byte_ms"]);
  expect(await phases()).toEqual(["first_byte_ms"]);
  expect(receiver.connections).toBe(1);
});

test("no request waits for another, and a second burst reuses the first one's sockets", async () => {
  const held = [];
  const receiver = await httpReceiver((_, response) => {
    if (held.push(response) === 300) for (const waiting of held.splice(0)) waiting.end();
  });
  const { post } = await startHttpClient();
  for (let burst = 0; burst < 2; burst++) {
    const exchanges = await Promise.all(Array.from({ length: 300 }, () => post(receiver.url)));
    expect(exchanges.filter(({ failure }) => failure)).toEqual([]);
  }
  expect(receiver.connections).toBe(300);
});

test("keeps at most 1,024 idle sockets to an origin", async () => {
  const receiver = await httpReceiver();
  const { post } = await startHttpClient();
  await Promise.all(Array.from({ length: 1100 }, () => post(receiver.url)));
  expect(receiver.connections).toBe(1100);
  await expect.poll(() => receiver.open.size).toBe(1024);
});

test("closes an idle socket when the receiver's Keep-Alive says so", async () => {
  const receiver = await rawReceiver((socket) =>
    socket.write(OK.replace("\r\n", "\r\nkeep-alive: timeout=2\r\n")),
  );
  const { post } = await startHttpClient();
  await post(receiver.url);
  await expect.poll(() => receiver.open.size).toBe(0);
  expect((await post(receiver.url)).failure).toBeNull();
});

test("closing lets a request on the wire finish, and leaves no socket", async () => {
  const receiver = await httpReceiver((request, response) => request.url === "/" && response.end());
  const { post, httpClient } = await startHttpClient();
  const slow = post(`${receiver.url}/slow`);
  const [, response] = await once(receiver.server, "request");
  await post(receiver.url);
  await httpClient.close();
  response.end();
  expect((await slow).failure).toBeNull();
  await expect.poll(() => receiver.open.size).toBe(0);
});

test.each(["end", "resetAndDestroy"])(
  "a kept-alive socket that meets %s on reuse is replaced",
  async (close) => {
    const receiver = await rawReceiver((socket, count) => (count === 1 ? socket.write(OK) : socket[close]()));
    const { post } = await startHttpClient();
    await Promise.all([post(receiver.url), post(receiver.url)]);
    expect((await post(receiver.url)).failure).toBeNull();
    expect(receiver.connections).toBe(3);
  },
);

test.each([
  ["once the reply has begun", (socket) => socket.end("HTTP/1.1 2")],
  ["after the receiver has had the request for a while", (socket, skipMs) => (skipMs(2100), socket.end())],
])("a break %s is not sent again", async (_, breakOff) => {
  const skipMs = skippableClock();
  const receiver = await rawReceiver((socket, count) =>
    count === 1 ? socket.write(OK) : breakOff(socket, skipMs),
  );
  const { post } = await startHttpClient();
  await post(receiver.url);
  expect((await post(receiver.url)).failure.type).toBe("connection_reset");
  expect(receiver.connections).toBe(1);
});

test("a receiver that always resets gets one resend on a reused socket, and none on a new one", async () => {
  let requests = 0;
  const receiver = await rawReceiver((socket) =>
    ++requests === 1 ? socket.write(OK) : socket.resetAndDestroy(),
  );
  const { post } = await startHttpClient();
  await post(receiver.url);
  expect([(await post(receiver.url)).failure.type, requests]).toEqual(["connection_reset", 3]);
  expect([(await post(receiver.url)).failure.type, requests]).toEqual(["connection_reset", 4]);
});

test("a refused connection is named, without the address behind the name", async () => {
  const gone = await listen(net.createServer());
  await once(gone.server.close(), "close");
  const { post } = await startHttpClient({ zone });
  const { failure } = await post(`http://receiver.test:${gone.port}`);
  expect(failure.type).toBe("connection_refused");
  expect(failure.message).not.toContain("127.");
});

test.each([
  ["EHOSTUNREACH", "unreachable"],
  ["ENETUNREACH", "unreachable"],
  ["EMFILE", "internal_error"],
  ["EADDRNOTAVAIL", "internal_error"],
  ["ENOBUFS", "internal_error"],
  ["EPROTO", "network_error"],
])("%s is %s, without the address", (code, type) => {
  const failure = describeError(Object.assign(new Error(`connect ${code} 10.0.0.7:443`), { code }));
  expect(failure).toEqual({ type, message: expect.not.stringContaining("10.0.0.7") });
});

test("a machine without IPv6 has not run out of ports", () => {
  const error = Object.assign(new Error("connect"), { code: "EADDRNOTAVAIL", address: "2001:db8::1" });
  expect(describeError(error).type).toBe("unreachable");
});

test("connecting may take 5 s of a longer deadline", async () => {
  const port = await unresponsivePort();
  const { post } = await startHttpClient();
  freezeTimers();
  const exchange = post(`http://127.0.0.1:${port}`, { timeoutMs: 600_000 });
  await vi.advanceTimersByTimeAsync(5000);
  expect((await exchange).failure).toEqual({
    type: "connect_timeout",
    message: expect.stringContaining("did not accept a connection within 5 s"),
  });
});

test("an address that hangs or refuses falls back to the next", async ({ skip }) => {
  skip(!(await canListenOn("127.0.0.3")));
  const port = await unresponsivePort();
  await httpReceiver(undefined, "127.0.0.3", port);
  const { post } = await startHttpClient({
    zone: { "three.test": { addresses: ["127.0.0.1", "127.0.0.2", "127.0.0.3"] } },
    allowNetworks: ["127.0.0.0/30"],
  });
  const { failure, timing } = await post(`http://three.test:${port}`);
  expect(failure).toBeNull();
  expect(timing.connect_ms).toBeGreaterThanOrEqual(200);
});
