import { fork, type ChildProcess } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import { join } from "node:path";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import type { Log } from "@/lib/platform/telemetry/log";
import { EXIT_MESSAGES, type Failure, type Report, type Task } from "./protocol";

const { cpuMs, memoryMib } = TRANSFORMATION_LIMITS;
/** A third of the normal share of a core. With much less, a busy machine would run a valid expression into the timeout. */
const LOW_PRIORITY_NICENESS = 5;

/** The watchdog counts CPU time, so it never stops a process that is frozen or gets no CPU. */
export const RESPONSE_TIMEOUT_MS = 30_000;

/** Tenants share a process, so no expression may change what the next expression finds. */
const NODE_OPTIONS = [
  "--frozen-intrinsics",
  "--disallow-code-generation-from-strings",
  "--no-warnings",
  `--max-old-space-size=${memoryMib}`,
  "--max-semi-space-size=4",
  "--single-threaded-gc",
  "--v8-pool-size=1",
];

export const UNAVAILABLE: Failure = {
  type: "transformation_unavailable",
  message:
    "Hookhaul is temporarily unable to run the transformation. Neither the expression nor the receiver is at fault.",
  isInternal: true,
};

function failureOf(stderr: string): Failure {
  if (stderr.includes(EXIT_MESSAGES.time)) {
    const message = `The transformation was stopped after ${cpuMs / 1000} s of processor time. Check the expression for an endless loop or a slow regular expression.`;
    return { type: "transformation_timeout", message };
  }
  // V8 may run out of memory before the watchdog notices.
  if (stderr.includes(EXIT_MESSAGES.memory) || stderr.includes("invalid size")) {
    const message = `The transformation was stopped at ${memoryMib} MiB of memory. Change the expression to build smaller values.`;
    return { type: "transformation_memory", message };
  }
  return UNAVAILABLE;
}

/** Runs one expression at a time, with no settings or secrets. A process, unlike a thread, can run out of memory alone. */
export class Sandbox {
  /** Resolves to false if the process could not start. */
  readonly ready: Promise<boolean>;
  readonly exited: Promise<void>;
  private child: ChildProcess | undefined;
  private stderr = "";
  private isStopped = false;
  private respond: ((report: Report) => void) | undefined;

  constructor(
    private readonly log: Log,
    isLowPriority: boolean,
  ) {
    this.exited = new Promise<unknown>((resolve) => {
      this.child = fork(join(PACKAGE_ROOT, "dist/sandbox.js"), {
        env: { NODE_ENV: "production", TZ: "UTC", UV_THREADPOOL_SIZE: "1" },
        execArgv: NODE_OPTIONS,
        serialization: "advanced",
        stdio: ["ignore", "ignore", "pipe", "ipc"],
      });
      this.child.on("close", (code, signal) => resolve(signal ?? code)).on("error", resolve);
      this.child.stderr?.on("data", (text) => (this.stderr = (this.stderr + String(text)).slice(0, 4096)));
      if (isLowPriority && this.child.pid) this.lowerPriority(this.child.pid);
    })
      .catch((error: unknown) => error)
      .then((cause) => this.onExit(cause));
    const started = new Promise((resolve) => this.child?.once("message", resolve)).then(() => {
      this.child!.on("message", (report: Report) => this.respond?.(report));
      return true;
    });
    this.ready = this.withTimeout(Promise.race([started, this.exited.then(() => false)]));
  }

  /** Never rejects. */
  run(task: Task): Promise<Report> {
    const report = new Promise<Report>((resolve) => (this.respond = resolve));
    this.child!.send(task, (error) => error && this.child!.kill("SIGKILL"));
    return this.withTimeout(report);
  }

  stop(): void {
    this.isStopped = true;
    this.child?.kill("SIGKILL");
  }

  private lowerPriority(pid: number): void {
    try {
      setPriority(pid, Math.min(getPriority() + LOW_PRIORITY_NICENESS, constants.priority.PRIORITY_LOW));
    } catch (error) {
      this.log.warn({ cause: String(error) }, "could not lower the priority of a transformation process");
    }
  }

  private withTimeout<Value>(response: Promise<Value>): Promise<Value> {
    const timer = setTimeout(() => this.child?.kill("SIGKILL"), RESPONSE_TIMEOUT_MS);
    return response.finally(() => clearTimeout(timer));
  }

  private onExit(cause: unknown): void {
    const failure = failureOf(this.stderr);
    const hitLimit = failure !== UNAVAILABLE;
    if (!hitLimit && !this.isStopped) {
      this.log.error({ cause: String(cause), printed: this.stderr }, "a transformation process exited");
    }
    this.respond?.({ result: { failure }, cpuMs: 0, hitLimit, needsRestart: true });
  }
}
