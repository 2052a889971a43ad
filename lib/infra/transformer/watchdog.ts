import { once } from "node:events";
import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { LAST_WORDS } from "./protocol";

const LOOK_EVERY_MS = 5;
const IDLE = 0;
const CONDEMNED = -1;
const STDERR = 2;

export const MOST_BYTES = TRANSFORMATION_LIMITS.memoryMib * 1024 * 1024;

/** Time on a core rather than on the clock, so that a busy machine does not fail a sound expression. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A thread that ends the process when a task passes a limit. It sees into regular expressions and native memory too. */
export class Watchdog {
  private readonly task = new Int32Array(new SharedArrayBuffer(4));
  private count = 0;

  /** `entry` must call `watch` with its `workerData`. */
  async start(entry: URL): Promise<void> {
    const thread = new Worker(entry, { workerData: this.task, execArgv: [] });
    await once(thread, "message");
  }

  begin(): void {
    this.count = (this.count % 2 ** 30) + 1;
    Atomics.store(this.task, 0, this.count);
    Atomics.notify(this.task, 0);
  }

  /** False if it is too late, and the process is about to end. */
  end(): boolean {
    return Atomics.compareExchange(this.task, 0, this.count, IDLE) === this.count;
  }
}

export function watch(task: Int32Array): never {
  for (;;) {
    Atomics.wait(task, 0, IDLE);
    const watched = Atomics.load(task, 0);
    const deadline = cpuMs() + TRANSFORMATION_LIMITS.cpuMs;
    while (watched !== IDLE && Atomics.wait(task, 0, watched, LOOK_EVERY_MS) === "timed-out") {
      const overrun = process.memoryUsage.rss() > MOST_BYTES ? "memory" : cpuMs() > deadline && "time";
      if (!overrun || Atomics.compareExchange(task, 0, watched, CONDEMNED) !== watched) continue;
      try {
        writeSync(STDERR, LAST_WORDS[overrun]);
      } finally {
        process.kill(process.pid, "SIGKILL");
      }
    }
  }
}
