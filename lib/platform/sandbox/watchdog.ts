import { once } from "node:events";
import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { EXIT_MESSAGES } from "./protocol";

const CHECK_INTERVAL_MS = 5;
const STDERR = 2;
/** The two threads share one integer: the number of the running task, or one of these states. */
const IDLE = 0;
const EXITING = -1;

export const MAX_MEMORY_BYTES = TRANSFORMATION_LIMITS.memoryMib * 2 ** 20;

/** CPU time and not elapsed time, so that a busy machine does not fail a valid expression. */
export function cpuTimeMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Kills the process when a task exceeds a limit. Only a separate thread can stop a regular expression or native code. */
export class Watchdog {
  private readonly state = new Int32Array(new SharedArrayBuffer(4));
  private taskNumber = 0;

  /** `entry` must call `watch` with its `workerData`. */
  async start(entry: URL): Promise<void> {
    await once(new Worker(entry, { workerData: this.state, execArgv: [] }), "message");
  }

  beginTask(): void {
    this.taskNumber = (this.taskNumber % 2 ** 30) + 1;
    Atomics.store(this.state, 0, this.taskNumber);
    Atomics.notify(this.state, 0);
  }

  /** Returns false if the watchdog is already killing the process. */
  endTask(): boolean {
    return Atomics.compareExchange(this.state, 0, this.taskNumber, IDLE) === this.taskNumber;
  }
}

export function watch(state: Int32Array): never {
  const parentPid = process.ppid;
  for (;;) {
    Atomics.wait(state, 0, IDLE);
    const task = Atomics.load(state, 0);
    const deadline = cpuTimeMs() + TRANSFORMATION_LIMITS.cpuMs;
    while (task !== IDLE && Atomics.wait(state, 0, task, CHECK_INTERVAL_MS) === "timed-out") {
      // A busy main thread cannot see the "disconnect" event.
      if (process.ppid !== parentPid) exit("");
      const limit =
        process.memoryUsage.rss() > MAX_MEMORY_BYTES ? "memory" : cpuTimeMs() > deadline && "time";
      if (limit && Atomics.compareExchange(state, 0, task, EXITING) === task) exit(EXIT_MESSAGES[limit]);
    }
  }
}

/** In the watchdog, `process.exit` would end only the thread. */
export function exit(message: string): void {
  try {
    writeSync(STDERR, message);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
