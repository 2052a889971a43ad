import { fork, type ChildProcess } from "node:child_process";
import { join } from "node:path";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import type { Log } from "@/lib/platform/telemetry/log";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import { Pacer } from "./pacer";
import { LAST_WORDS, type Failure, type Report, type Task, type Terms } from "./protocol";

const { cpuMs, memoryMib } = TRANSFORMATION_LIMITS;

/** About the processor time that it takes to start one, which counts against a task that ends its process. */
export const START_MS = 150;

/** For a process that gets no time on a core, or is frozen. */
export const PATIENCE_MS = 30_000;

/** Tenants take turns in one process, so none may change what the next one finds. */
const NODE_OPTIONS = [
  "--frozen-intrinsics",
  "--disallow-code-generation-from-strings",
  "--no-warnings",
  `--max-old-space-size=${memoryMib}`,
  "--max-semi-space-size=4",
  "--single-threaded-gc",
  // Every thread has to be woken for a rest to begin.
  "--v8-pool-size=1",
];

export const UNAVAILABLE: Failure = {
  type: "transformation_unavailable",
  message:
    "The transformation could not be run just now. Neither its expression nor the receiver is at fault.",
  isOwn: true,
};

function failureOf(printed: string): Failure {
  if (printed.includes(LAST_WORDS.time)) {
    const message = `The transformation was stopped after ${cpuMs / 1000} s of processor time. Look for an endless loop or a slow regular expression.`;
    return { type: "transformation_timeout", message };
  }
  // V8 may notice before the watchdog does.
  if (printed.includes(LAST_WORDS.memory) || printed.includes("invalid size")) {
    const message = `The transformation was stopped at ${memoryMib} MiB of memory. Have it build smaller values.`;
    return { type: "transformation_memory", message };
  }
  return UNAVAILABLE;
}

/** A process that runs one expression at a time. Unlike a thread, it can run out of memory alone. It gets no settings. */
export class Sandbox {
  /** False if it never will be. */
  readonly ready: Promise<boolean>;
  readonly ended: Promise<void>;
  private child: ChildProcess | undefined;
  private pacer: Pacer | undefined;
  private printed = "";
  private stopped = false;
  private running: { terms: Terms; answer(report: Report): void } | undefined;

  constructor(
    private readonly log: Log,
    restInStart: () => number,
  ) {
    this.ended = new Promise<unknown>((resolve) => {
      this.child = fork(join(PACKAGE_ROOT, "dist/sandbox.js"), {
        env: { NODE_ENV: "production", TZ: "UTC", UV_THREADPOOL_SIZE: "1" },
        // A group that is orphaned with a stopped member is hung up, all of it.
        detached: true,
        execArgv: NODE_OPTIONS,
        serialization: "advanced",
        stdio: ["ignore", "ignore", "pipe", "ipc"],
      });
      this.pacer = new Pacer(this.child);
      this.child.on("close", (code, signal) => resolve(signal ?? code)).on("error", resolve);
      this.child.stderr?.on("data", (text) => (this.printed = (this.printed + String(text)).slice(0, 4096)));
    })
      .catch((error: unknown) => error)
      .then((cause) => this.mourn(cause));
    const started = new Promise((resolve) => this.child?.once("message", resolve)).then(() => {
      this.child!.on("message", (report: Report) => this.running?.answer(report));
      return true;
    });
    this.ready = this.inTime(Promise.race([started, this.ended.then(() => false)]), restInStart);
  }

  /** Never rejects. */
  run(task: Task, terms: Terms, restFactor?: () => number): Promise<Report> {
    const report = new Promise<Report>((answer) => (this.running = { terms, answer }));
    this.child!.send({ task, terms }, (error) => error && this.child!.kill("SIGKILL"));
    return this.inTime(report, restFactor).finally(() => (this.running = undefined));
  }

  stop(): void {
    this.stopped = true;
    this.child?.kill("SIGKILL");
  }

  private inTime<Value>(answer: Promise<Value>, restFactor: (() => number) | undefined): Promise<Value> {
    const timer = setTimeout(() => this.child?.kill("SIGKILL"), PATIENCE_MS);
    const paced = restFactor && this.pacer?.during(answer, restFactor);
    return (paced ?? answer).finally(() => clearTimeout(timer));
  }

  private mourn(cause: unknown): void {
    const failure = failureOf(this.printed);
    if (failure.isOwn && !this.stopped) {
      this.log.error({ cause: String(cause), printed: this.printed }, "a process for transformations ended");
    }
    this.running?.answer({
      result: { failure },
      isUnfinished: failure.type === "transformation_timeout",
      cpuMs: failure.isOwn ? 0 : this.running.terms.limitMs + START_MS,
      grownMib: failure.type === "transformation_memory" ? memoryMib : 0,
      isSpent: true,
    });
  }
}
