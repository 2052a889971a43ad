import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { now, type Arrival } from "./logs";
import { Random } from "./random";
import { parseWebhook } from "./parse-webhook";
import { NEW_HOME, SLOW_MS, type Behaviour, type Command, type Listener, type Report } from "./receivers";

type Answer = { status: number; afterMs?: number } | "reset" | "none";

const OK = { status: 200 };
let inOutage = false;
let log: Arrival[] = [];
const open = new Set<Arrival[]>();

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

function end(arrivals: Arrival[]): void {
  const endedAt = now();
  if (open.delete(arrivals)) log.push(...arrivals.map((arrival) => ({ ...arrival, endedAt })));
}

function respond(arrivals: Arrival[], answer: Answer, response: ServerResponse): void {
  open.add(arrivals);
  response.on("close", () => end(arrivals));
  if (answer === "none") return;
  const send = () => {
    end(arrivals);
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
      const events = parseWebhook(listener.key, request.headers, Buffer.concat(chunks));
      respond(
        events.map((event) => ({ ...event, endpoint: listener.name, at, endedAt: at, taken })),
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
