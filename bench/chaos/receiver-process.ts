import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { now, type Arrival } from "./logs";
import { Random } from "./random";
import { parseWebhook } from "./parse-webhook";
import { NEW_PATH, SLOW_MS, type Behavior, type Command, type Listener, type Report } from "./receivers";

type PlannedResponse = { status: number; afterMs?: number } | "reset" | "none";

const OK = { status: 200 };
let inOutage = false;
let log: Arrival[] = [];
const open = new Set<Arrival[]>();

const RESPONSES: Record<Behavior, (random: Random, path: string | undefined) => PlannedResponse> = {
  healthy: () => OK,
  slow: (random) => ({ status: 200, afterMs: random.between(SLOW_MS / 2, SLOW_MS * 1.5) }),
  flaky: (random) =>
    random.chance(0.1) ? random.pick([{ status: 500 }, { status: 500 }, { status: 503 }, "reset"]) : OK,
  "503 in the outage": () => (inOutage ? { status: 503 } : OK),
  "resets in the outage": () => (inOutage ? "reset" : OK),
  dead: (_random, path) => (path === NEW_PATH ? OK : "reset"),
  hanging: () => "none",
};

function end(arrivals: Arrival[]): void {
  const endedAt = now();
  if (open.delete(arrivals)) log.push(...arrivals.map((arrival) => ({ ...arrival, endedAt })));
}

function respond(arrivals: Arrival[], planned: PlannedResponse, response: ServerResponse): void {
  open.add(arrivals);
  response.on("close", () => end(arrivals));
  if (planned === "none") return;
  const send = () => {
    end(arrivals);
    if (planned === "reset") response.destroy();
    else response.writeHead(planned.status).end();
  };
  if (planned !== "reset" && planned.afterMs) setTimeout(send, planned.afterMs);
  else send();
}

async function listen(listener: Listener, seed: number): Promise<number> {
  const random = new Random(seed, listener.name);
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => {
      const at = now();
      const planned = RESPONSES[listener.behavior](random, request.url);
      const accepted = typeof planned === "object" && planned.status === 200;
      const events = parseWebhook(listener.key, request.headers, Buffer.concat(chunks));
      respond(
        events.map((event) => ({ ...event, endpoint: listener.name, at, endedAt: at, accepted })),
        planned,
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

async function handleCommand(command: Command): Promise<void> {
  if (command.do === "outage") inOutage = command.on;
  else if (command.do === "listen") {
    const ports = await Promise.all(command.listeners.map((listener) => listen(listener, command.seed)));
    report({ ports });
  } else {
    open.forEach(end);
    report({ last: true });
  }
}

process.on("message", (command: Command) => void handleCommand(command));
process.on("disconnect", () => process.exit());
// Ctrl-C reaches the whole process group, and the run decides what stops when.
process.on("SIGINT", () => {});
setInterval(() => log.length > 0 && report(), 100);
