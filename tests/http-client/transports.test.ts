import { hash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tlsIdentityOf } from "@/lib/platform/http-client/tls-identity";
import { Mirror } from "@/lib/platform/http-client/mirror";
import { withBearerToken } from "@/lib/platform/http-client/oauth2/bearer-token";
import { httpReceiver, listen, pourForever } from "./support";
import { cert, httpsReceiver, key, root, secure, trusting } from "./tls-support";

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
const failures = (exchanges) => exchanges.map(({ failure }) => failure).filter(Boolean);

describe("HTTP/2", () => {
  const H2 = { http2: true };
  const ok = (stream, body = "") => {
    stream.resume().respond({ ":status": 200 });
    stream.end(body);
  };
  function receiverOf(onStream, options = {}) {
    const server = http2.createSecureServer({ key, cert, ...options });
    server.on("stream", (stream, headers) =>
      onStream(
        stream.on("error", () => {}),
        headers,
      ),
    );
    return secure(server);
  }

  test("requests share a connection, large bodies arrive whole, and closing leaves no socket", async () => {
    const receiver = await receiverOf(async (stream, headers) => {
      let bytes = 0;
      await once(
        stream.on("data", (chunk) => (bytes += chunk.length)),
        "end",
      );
      ok(stream, `${headers[":path"]} ${headers["content-length"]} ${bytes}`);
    });
    const { post, httpClient } = await trusting();
    const body = Buffer.alloc(1_000_000);
    const exchanges = await times(15, () => post(`${receiver.url}/a%2Fb?k=1`, { ...H2, body }));
    expect(exchanges.map(({ response: reply }) => String(reply?.body))).toEqual(
      Array(15).fill("/a%2Fb?k=1 1000000 1000000"),
    );
    expect(receiver.connections).toBe(1);
    expect((await post(receiver.url)).failure.message).toContain("turn on http2");
    await httpClient.close();
    await expect.poll(() => receiver.open.size).toBe(0);
  });

  test("past the receiver's limit on streams, a request gets another connection and does not wait", async () => {
    const held = [];
    const receiver = await receiverOf(
      (stream) => held.push(stream) === 30 && held.forEach((each) => ok(each)),
      {
        settings: { maxConcurrentStreams: 2 },
      },
    );
    const { post } = await trusting();
    expect(failures(await times(30, () => post(receiver.url, H2)))).toEqual([]);
    expect(receiver.connections).toBe(15);
  });

  test.each(["NO_ERROR", "ENHANCE_YOUR_CALM"])(
    "what a GOAWAY with %s did not process is resent, at no cost",
    async (code) => {
      const taken = [];
      const receiver = await receiverOf((stream, headers) => {
        const { session } = stream;
        if (session.isLeaving) return;
        taken.push(headers[":path"]);
        ok(stream);
        if (taken.length % 2 > 0) return;
        session.isLeaving = true;
        // Node would process the later streams too if the response and the GOAWAY were not apart.
        stream.on("close", () => session.goaway(http2.constants[`NGHTTP2_${code}`], stream.id));
      });
      const { post } = await trusting();
      const exchanges = await times(25, (n) =>
        post(`${receiver.url}/${n}`, { ...H2, mayResend: () => false }),
      );
      expect(failures(exchanges)).toEqual([]);
      expect([taken.length, new Set(taken).size, receiver.connections]).toEqual([25, 25, 13]);
    },
  );

  test("a request that a GOAWAY accepted runs to completion, while the next uses a new connection", async () => {
    let slow;
    const receiver = await receiverOf((stream) => {
      if (slow) return [stream, slow].forEach((each) => ok(each));
      slow = stream;
      stream.session.close();
    });
    const { post } = await trusting();
    const first = post(receiver.url, H2);
    await expect.poll(() => slow).toBeDefined();
    expect(failures([await post(receiver.url, H2), await first])).toEqual([]);
    expect(receiver.connections).toBe(2);
  });

  test.each([
    ["resets the stream", 1, (stream) => stream.close(http2.constants.NGHTTP2_INTERNAL_ERROR)],
    ["drops the connection", 1, (stream) => stream.session.destroy()],
    ["refuses every stream", 11, (stream) => stream.close(http2.constants.NGHTTP2_REFUSED_STREAM)],
  ])("a receiver that %s fails the attempt after %i", async (_, expected, misbehave) => {
    let streams = 0;
    const receiver = await receiverOf((stream) => ++streams && misbehave(stream));
    const { post } = await trusting();
    expect([(await post(receiver.url, H2)).failure.type, streams]).toEqual(["connection_reset", expected]);
  });

  test("an unresponsive connection is not used again, and an endless body is cut", async () => {
    const receiver = await receiverOf((stream, headers) => {
      if (headers[":path"] !== "/endless") return;
      stream.respond({ ":status": 200 });
      pourForever(stream);
    });
    const { post } = await trusting();
    const endless = await post(`${receiver.url}/endless`, H2);
    expect([endless.failure, endless.response.body.length]).toEqual([null, 5120]);
    expect((await post(receiver.url, { ...H2, timeoutMs: 200 })).failure.type).toBe("timeout");
    await post(`${receiver.url}/endless`, H2);
    expect(receiver.connections).toBe(2);
  });

  test("a token server that supports only HTTP/2 works", async () => {
    const server = await receiverOf((stream, headers) =>
      ok(stream, headers[":path"] === "/token" ? '{"access_token":"t"}' : headers.authorization),
    );
    const { httpClient } = await trusting();
    const client = { token_url: `${server.url}/token`, client_id: "a", client_secret: "b" };
    const send = withBearerToken(
      (each) => httpClient.send(each),
      httpClient.tokens,
      client,
      tlsIdentityOf(1, {}),
    );
    const request = { method: "GET", origin: server.url, path: "/", headers: {}, timeoutMs: 20_000, ...H2 };
    expect(String((await send(request)).response?.body)).toBe("Bearer t");
  });

  test("a receiver without it gets HTTP/1.1, and a bad certificate or address is named as usual", async () => {
    const [old, plain] = [await httpsReceiver(), await httpReceiver()];
    const { post } = await trusting();
    expect(failures([...(await times(3, () => post(old.url, H2))), await post(plain.url, H2)])).toEqual([]);
    expect((await post(`https://127.0.0.1:${old.port}`, H2)).failure.type).toBe("certificate_name_mismatch");
    const closed = await trusting({ allowNetworks: [] });
    expect((await closed.post(old.url, H2)).failure.type).toBe("address_blocked");
  });
});

describe("TLS", () => {
  test("a burst is served by fewer connections than requests, few of them with a full handshake", async () => {
    // With the clock stopped, no request gives up waiting because the machine is busy.
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const receiver = await httpsReceiver();
    const { post } = await trusting();
    expect(failures(await times(500, () => post(receiver.url)))).toEqual([]);
    expect(receiver.connections).toBeLessThan(150);
    expect(receiver.resumed.filter((resumed) => !resumed).length).toBeLessThan(20);
  });

  test("neither a stalled handshake nor a withheld response delays another request", async () => {
    const held = [];
    const receiver = await httpsReceiver(
      (_, response) => held.push(response) === 20 && held.forEach((each) => each.end()),
    );
    let callers = 0;
    const front = await listen(
      net.createServer((socket) => ++callers > 4 && receiver.server.emit("connection", socket)),
    );
    const { post } = await trusting();
    const stalled = times(4, () => post(`https://secure.test:${front.port}`));
    await expect.poll(() => callers).toBe(4);
    expect(failures(await times(20, () => post(`https://secure.test:${front.port}`)))).toEqual([]);
    for (const socket of front.open) socket.destroy();
    expect(failures(await stalled)).toMatchObject(Array(4).fill({ type: "connection_reset" }));
  });

  test("a server that fails on its own session gets a full handshake, within the attempt", async () => {
    const receiver = await httpsReceiver((_, response) =>
      response.writeHead(200, { connection: "close" }).end(),
    );
    const INTERNAL_ERROR_ALERT = Buffer.from("15030300020250", "hex");
    let callers = 0;
    const front = await listen(
      net.createServer((socket) => {
        if (++callers === 2) socket.once("data", () => socket.write(INTERNAL_ERROR_ALERT));
        else receiver.server.emit("connection", socket);
      }),
    );
    const { post } = await trusting();
    const url = `https://secure.test:${front.port}`;
    expect([failures([await post(url), await post(url)]), callers]).toEqual([[], 3]);
  });

  test.each(["TLSv1.2", "TLSv1.3"])("over %s, no session gets around a pin", async (maxVersion) => {
    const chain = { maxVersion, cert: cert + root.cert };
    const receiver = await httpsReceiver(
      (_, response) => response.writeHead(200, { connection: "close" }).end(),
      chain,
    );
    const { post } = await trusting();
    const outcome = async (pem) => {
      const identity = tlsIdentityOf(1, {
        pin_sha256: hash("sha256", new X509Certificate(pem).raw, "base64"),
      });
      return (await post(receiver.url, { identity })).failure?.type;
    };
    const outcomes = [
      await outcome(cert),
      await outcome(root.cert),
      await outcome(root.cert),
      await outcome(cert),
    ];
    expect(outcomes).toEqual([undefined, "certificate_pin_mismatch", "certificate_pin_mismatch", undefined]);
  });
});

test.each([
  [32, 10],
  [16, 1024 * 1024],
])(
  "a mirror that hangs holds %i copies of %i bytes, and takes more once it responds",
  async (most, bytes) => {
    const held = [];
    const receiver = await httpReceiver((request, response) => held.push(response) && request.resume());
    const mirror = new Mirror(receiver.url);
    onTestFinished(() => mirror.close());
    const [body, headers, log] = [Buffer.alloc(bytes), vi.fn(() => ({})), { warn: vi.fn() }];
    for (let copies = 0; copies < 1000; copies++) mirror.post(body, headers, log);
    await expect.poll(() => held.length).toBe(most);
    expect([headers.mock.calls.length, log.warn.mock.calls.length]).toEqual([most, 1]);
    for (const response of held) response.end();
    await expect.poll(() => (mirror.post(body, headers, log), held.length)).toBeGreaterThan(most);
  },
);
