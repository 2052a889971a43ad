import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import http from "node:http";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { onTestFinished, vi } from "vitest";
import { HttpClient } from "@/lib/platform/http-client/http-client";
import { parseTargetUrl } from "@/lib/platform/http-client/target-url";
import { startDnsStub } from "./dns-stub";

export const DEFAULT_SETTINGS = {
  allowNetworks: [],
  allowHttp: false,
  databaseUrl: "postgres://127.0.0.1/hookhaul",
  redisUrl: "redis://127.0.0.1",
  dnsServers: [],
};

/** An HttpClient for one test. It may reach 127.0.0.1 only, and knows no names but the test's. */
export async function startHttpClient({ zone = {}, files = {}, ca = undefined, ...settings } = {}) {
  const dns = await startDnsStub(zone);
  const configFolder = await mkdtemp(join(tmpdir(), "hookhaul-etc-"));
  for (const [name, text] of Object.entries(files)) await writeFile(join(configFolder, name), text);
  const httpClient = new HttpClient(
    { ...DEFAULT_SETTINGS, allowNetworks: ["127.0.0.1/32"], dnsServers: [dns.server], ...settings },
    { ca, configFolder },
  );
  onTestFinished(async () => {
    await httpClient.close();
    dns.close();
    await rm(configFolder, { recursive: true });
  });
  const post = (url, overrides = {}) => {
    const { origin, path } = parseTargetUrl(url);
    const body = Buffer.from("{}");
    return httpClient.send({
      method: "POST",
      origin,
      path,
      headers: {},
      body,
      timeoutMs: 20_000,
      ...overrides,
    });
  };
  return { httpClient, dns, post };
}

/** Runs a server until the test ends, and counts its connections. */
export async function listen(server, host = "127.0.0.1", port = 0) {
  const open = new Set();
  const listener = { server, open, connections: 0, port, url: "" };
  server.on("connection", (socket) => {
    listener.connections++;
    open.add(socket);
    socket.on("error", () => {}).on("close", () => open.delete(socket));
  });
  await once(server.listen({ host, port, backlog: 2048 }), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  listener.port = server.address().port;
  listener.url = `http://${net.isIPv6(host) ? `[${host}]` : host}:${listener.port}`;
  return listener;
}

export async function httpReceiver(
  answer = (_request, response) => response.end(),
  host = undefined,
  port = 0,
) {
  const requests = [];
  const server = http.createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    requests.push(request);
    answer(request, response);
  });
  return Object.assign(await listen(server, host, port), { requests });
}

/** Calls `answer` with the bare socket whenever a whole request from `post` has arrived on it. */
export function rawReceiver(answer) {
  return listen(
    net.createServer((socket) => {
      let count = 0;
      socket.on("data", (bytes) => bytes.toString().endsWith("{}") && answer(socket, ++count));
    }),
  );
}

/** Runs `source` in a thread until the test ends. It has `workerData`, and posts its port to `parentPort`. */
export async function portInThread(source, workerData = undefined) {
  const preamble = 'const { parentPort, workerData } = require("node:worker_threads");';
  const worker = new Worker(preamble + source, { eval: true, workerData });
  onTestFinished(async () => void (await worker.terminate()));
  const [port] = await once(worker, "message");
  return port;
}

/** Stops `setTimeout` until the test ends, so that the test moves it with `vi.advanceTimersByTime`. */
export function freezeTimers() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
}

/** Returns a function that moves `performance.now()` forward, until the test ends. */
export function skippableClock() {
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  const spy = vi.spyOn(performance, "now").mockImplementation(() => now() + skippedMs);
  onTestFinished(() => spy.mockRestore());
  return (ms) => (skippedMs += ms);
}

export function pourForever(stream) {
  const chunk = Buffer.alloc(64 * 1024, "x");
  const pour = () => {
    while (!stream.destroyed && stream.write(chunk));
  };
  stream.on("drain", pour);
  pour();
}

/** Linux has all of 127.0.0.0/8, macOS only 127.0.0.1, and a container may lack ::1. */
export function canListenOn(host) {
  const server = net.createServer().listen(0, host);
  return once(server, "listening").then(
    () => Boolean(server.close()),
    () => false,
  );
}
