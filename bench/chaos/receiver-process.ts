import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { digestOf } from "./digest";
import { now, type Arrival } from "./logs";
import { Random } from "./random";
import { NEW_HOME, SLOW_MS, type Behaviour, type Command, type Listener, type Report } from "./receivers";

type Answer = { status: number; afterMs?: number } | "reset" | "none";

const OK = { status: 200 };
const DATA_MEMBER = ',"data":';
let inOutage = false;
let log: Arrival[] = [];
const open = new Set<Arrival>();

const ANSWERS: Record<Behaviour, (random: Random, path: string | undefined) => Answer> = {
  healthy: () => OK,
  slow: (random) => ({ status: 200, afterMs: random.between(SLOW_MS / 2, SLOW_MS * 1.5) }),
  flaky: (random) =>
    random.chance(0.1) ? random.pick([{ status: 500 }, { status: 500 }, { status: 503 }, "reset"]) : OK,
  "503 in the outage": () => (inOutage ? { status: 503 } : OK),
  "resets in the outage": () => (inOutage ? "reset" : OK),
  dead: (_random, path) => (path === NEW_HOME ? OK : "reset"),
  hanging: () => "none",
};

/** Written from the Standard Webhooks specification, so that it shares no mistake with the sender. */
function read({ name, key }: Listener, { headers }: IncomingMessage, body: Buffer) {
  const [id, stamp] = [String(headers["webhook-id"]), Number(headers["webhook-timestamp"])];
  const hmac = createHmac("sha256", Buffer.from(key, "base64")).update(`${id}.${stamp}.`).update(body);
  return {
    endpoint: name,
    id,
    digest: digestOf(body.subarray(body.indexOf(DATA_MEMBER) + DATA_MEMBER.length, -1)),
    signed: headers["webhook-signature"] === `v1,${hmac.digest("base64")}`,
    stampedAt: stamp * 1000,
  };
}

function end(arrival: Arrival): void {
  if (open.delete(arrival)) log.push({ ...arrival, endedAt: now() });
}

function respond(arrival: Arrival, answer: Answer, response: ServerResponse): void {
  open.add(arrival);
  response.on("close", () => end(arrival));
  if (answer === "none") return;
  const send = () => {
    end(arrival);
    if (answer === "reset") response.destroy();
    else response.writeHead(answer.status).end();
  };
  if (answer !== "reset" && answer.afterMs) setTimeout(send, answer.afterMs);
  else send();
}

async function listen(listener: Listener, seed: number): Promise<number> {
  const random = new Random(seed, listener.name);
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => {
      const at = now();
      const answer = ANSWERS[listener.behaviour](random, request.url);
      const taken = typeof answer === "object" && answer.status === 200;
      respond(
        { ...read(listener, request, Buffer.concat(chunks)), at, endedAt: at, taken },
        answer,
        response,
      );
    });
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  return (server.address() as AddressInfo).port;
}

function report(extra?: Omit<Report, "arrivals">): void {
  process.send!({ arrivals: log, ...extra } satisfies Report);
  log = [];
}

async function obey(command: Command): Promise<void> {
  if (command.do === "outage") inOutage = command.on;
  else if (command.do === "listen") {
    const ports = await Promise.all(command.listeners.map((listener) => listen(listener, command.seed)));
    report({ ports });
  } else {
    open.forEach(end);
    report({ last: true });
  }
}

process.on("message", (command: Command) => void obey(command));
process.on("disconnect", () => process.exit());
// Ctrl-C reaches the whole process group, and the run decides what stops when.
process.on("SIGINT", () => {});
setInterval(() => log.length > 0 && report(), 100);
