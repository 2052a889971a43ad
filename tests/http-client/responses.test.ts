import { expect, test } from "vitest";
import { httpReceiver, pourForever, rawReceiver, startHttpClient } from "./support";

const SNIPPET_BYTES = 5120;
const OK = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok";

async function exchangeWith(receiver, overrides = {}) {
  const { post } = await startHttpClient();
  return post(receiver.url, overrides);
}

const answering = (status, headers = {}, body = "") =>
  httpReceiver((_, response) => response.writeHead(status, headers).end(body));

test.each([200, 201, 204, 299])("%i is a success", async (status) => {
  const receiver = await answering(status);
  expect(await exchangeWith(receiver)).toMatchObject({ failure: null, response: { status } });
  expect(receiver.requests).toHaveLength(1);
});

test.each([
  [304, "304 Not Modified"],
  [404, "404 Not Found"],
  [503, "503 Service Unavailable"],
  [599, "599"],
])("%i is a failure that keeps the response", async (status, words) => {
  expect(await exchangeWith(await answering(status, { "Retry-After": "3" }))).toMatchObject({
    failure: { type: "http_status", message: expect.stringContaining(`responded with ${words}.`) },
    response: { status, headers: { "retry-after": "3" } },
  });
});

test.each([301, 302, 307, 308])("%i shows where it points and is not followed", async (status) => {
  const elsewhere = await httpReceiver();
  const { failure } = await exchangeWith(await answering(status, { location: `${elsewhere.url}/new` }));
  expect(failure).toEqual({ type: "redirect", message: expect.stringContaining(`${elsewhere.url}/new`) });
  expect(elsewhere.connections).toBe(0);
});

test("a body that is not text is kept as bytes", async () => {
  const body = Buffer.from([0x00, 0xff, 0xfe]);
  expect(await exchangeWith(await answering(200, {}, body))).toMatchObject({
    failure: null,
    response: { body },
  });
});

test.each([
  ["100 MB", { "content-length": 100_000_000 }],
  ["an endless body", {}],
])("200 with %s is a success, and its connection is closed early", async (_, headers) => {
  const receiver = await httpReceiver((_, response) => pourForever(response.writeHead(200, headers)));
  const { failure, response: reply } = await exchangeWith(receiver);
  expect(failure).toBeNull();
  expect(reply.body).toEqual(Buffer.alloc(SNIPPET_BYTES, "x"));
  await expect.poll(() => receiver.open.size).toBe(0);
  expect(receiver.requests).toHaveLength(1);
  expect(receiver.requests[0].socket.bytesWritten).toBeLessThan(30_000_000);
});

test("200 with 64 KiB on a socket that closes at once is a success", async () => {
  const head = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 65536\r\n\r\n";
  const receiver = await rawReceiver((socket) => socket.end(head + "x".repeat(65536)));
  const { post } = await startHttpClient();
  for (let sent = 0; sent < 20; sent++) {
    const { failure, response: reply } = await post(receiver.url);
    expect([failure, reply.body.length]).toEqual([null, SNIPPET_BYTES]);
  }
  expect(receiver.connections).toBe(20);
});

test.each([
  ["stalls", "content-length: 10\r\n\r\nabc", "write"],
  ["is cut short", "content-length: 10\r\n\r\nabc", "end"],
  ["has a broken chunk", "transfer-encoding: chunked\r\n\r\n3\r\nabc\r\nzz\r\n", "write"],
  ["runs past its length", "content-length: 3\r\n\r\nabcdef", "write"],
  ["ends with the socket", "connection: close\r\n\r\nabc", "end"],
])("the status alone decides when the body %s", async (_, rest, method) => {
  const receiver = await rawReceiver((socket) => socket[method](`HTTP/1.1 200 OK\r\n${rest}`));
  // Longer than the test may run, so that it fails if a stalled body holds its slot until the deadline.
  const { failure, response: reply } = await exchangeWith(receiver, { timeoutMs: 600_000 });
  expect([failure, reply.body.toString()]).toEqual([null, "abc"]);
  await expect.poll(() => receiver.open.size).toBe(0);
});

test.each(["100 Continue", "102 Processing", "103 Early Hints\r\nlink: </a>"])(
  "%j and then 200 is a success",
  async (interim) => {
    const receiver = await rawReceiver((socket) => socket.write(`HTTP/1.1 ${interim}\r\n\r\n${OK}`));
    const { failure, response: reply } = await exchangeWith(receiver);
    expect(failure).toBeNull();
    expect(reply).toEqual({ status: 200, headers: { "content-length": "2" }, body: Buffer.from("ok") });
  },
);

test.each([
  ["a control byte in Set-Cookie", "HTTP/1.1 200 OK\r\nset-cookie: a=\x01\r\ncontent-length: 2\r\n\r\nok"],
  ["Content-Length twice", "HTTP/1.1 200 OK\r\ncontent-length: 2\r\ncontent-length: 2\r\n\r\nok"],
  ["a NUL in a header", "HTTP/1.1 200 OK\r\nx: a\0b\r\n\r\n"],
  ["headers past the limit", `HTTP/1.1 200 OK\r\nx: ${"a".repeat(100_000)}\r\n\r\n`],
  ["bare line feeds", "HTTP/1.0 200\nno colon\n\n"],
  [
    "early hints and a bad header",
    "HTTP/1.1 103 Hints\r\nlink: </a>\r\n\r\nHTTP/1.1 200 OK\r\na b: c\r\n\r\n",
  ],
  ["headers that are cut short", "HTTP/1.1 200 OK\r\nx: a", "end"],
  ["headers that never end", "HTTP/1.1 200 OK\r\nx: a", "write", 1000],
])("200 with %s is a success, and its connection is dropped", async (_, bytes, method, timeoutMs) => {
  const receiver = await rawReceiver((socket) => socket[method ?? "write"](bytes));
  const exchange = await exchangeWith(receiver, timeoutMs && { timeoutMs });
  expect(exchange).toMatchObject({ failure: null, response: { status: 200 } });
  await expect.poll(() => receiver.open.size).toBe(0);
  expect(receiver.connections).toBe(1);
});

test("a malformed 503 that arrives in pieces keeps its status and its well-formed headers", async () => {
  const receiver = await rawReceiver(async (socket) => {
    const reply = "HTTP/1.1 503 Busy\r\nRetry-After: 7\r\nx: a\0b\r\n\r\n";
    for (const piece of reply.match(/.{1,5}/gs)) {
      await new Promise((resolve) => socket.setNoDelay().write(piece, () => setTimeout(resolve)));
    }
  });
  const { failure, response: reply } = await exchangeWith(receiver);
  expect([failure.type, reply.status, reply.headers]).toEqual(["http_status", 503, { "retry-after": "7" }]);
});

test("response headers are capped, but Retry-After and Location are kept", async () => {
  const filler = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`x-${n}`, "v".repeat(100)]));
  const headers = {
    "x-twice": ["a", "b"],
    constructor: "c",
    ...filler,
    "retry-after": "7",
    location: "/".repeat(2048),
    "x-too-long": "a".repeat(5000),
  };
  const { response: reply } = await exchangeWith(await answering(429, headers));
  expect(reply.headers).toMatchObject({ "x-twice": "a, b", constructor: "c", "retry-after": "7" });
  expect(reply.headers.location).toBe("/".repeat(2048));
  expect(reply.headers).not.toHaveProperty("x-too-long");
  expect(Object.entries(reply.headers).flat().join("").length).toBeLessThanOrEqual(4096);
});

test.each([
  ["another protocol", "SSH-2.0-OpenSSH\r\n"],
  ["an upgrade", "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n"],
  ["a status below 100", "HTTP/1.1 099 Odd\r\n\r\n"],
  ["a bare 101", "HTTP/1.1 101 Odd\r\n\r\n"],
  ["a status of four digits", "HTTP/1.1 2000 OK\r\n\r\n"],
  ["a status line after other text", "Welcome\r\nHTTP/1.1 200 OK\r\n\r\n"],
])("%s is an invalid response", async (_, bytes) => {
  const receiver = await rawReceiver((socket) => socket.write(bytes));
  expect(await exchangeWith(receiver)).toMatchObject({
    response: null,
    failure: { type: "invalid_response" },
  });
  expect(receiver.connections).toBe(1);
});

test.each([
  ["silence", "", ""],
  ["a dripping status line", "HTTP/1.1 200 O", "K"],
  ["endless interim replies", "", "HTTP/1.1 102 Processing\r\n\r\n"],
])("%s ends in a timeout that frees the socket", async (_, start, drop) => {
  const receiver = await rawReceiver((socket) => {
    socket.write(start);
    const drip = setInterval(() => socket.write(drop), 20);
    socket.on("close", () => clearInterval(drip));
  });
  const { failure, response: reply, durationMs } = await exchangeWith(receiver, { timeoutMs: 1000 });
  expect(failure).toEqual({ type: "timeout", message: expect.stringContaining("within 1 s") });
  expect(reply).toBeNull();
  expect(durationMs).toBeGreaterThanOrEqual(999);
  await expect.poll(() => receiver.open.size).toBe(0);
  expect(receiver.connections).toBe(1);
});

test("a response that arrived while the sender was stalled is not a timeout", async () => {
  const receiver = await rawReceiver((socket) =>
    setImmediate(() => {
      socket.write(OK);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
    }),
  );
  expect((await exchangeWith(receiver, { timeoutMs: 1000 })).failure).toBeNull();
});
