import { once } from "node:events";
import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { LAST_WORDS } from "./protocol";

const LOOK_EVERY_MS = 5;
const IDLE = 0;
const CONDEMNED = -1;
const STDERR = 2;
/** Places on the board that the two threads share. */
const [TASK, LIMIT_MS] = [0, 1];

export const MOST_BYTES = TRANSFORMATION_LIMITS.memoryMib * 1024 * 1024;

/** Time on a core rather than on the clock, so that a busy machine does not fail a sound expression. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A thread that ends the process when a task passes a limit. It sees into regular expressions and native memory too. */
export class Watchdog {
  private readonly board = new Int32Array(new SharedArrayBuffer(8));
  private count = 0;

  /** `entry` must call `watch` with its `workerData`. */
  async start(entry: URL): Promise<void> {
    const thread = new Worker(entry, { workerData: this.board, execArgv: [] });
    await once(thread, "message");
  }

  begin(limitMs: number): void {
    this.count = (this.count % 2 ** 30) + 1;
    this.board[LIMIT_MS] = limitMs;
    Atomics.store(this.board, TASK, this.count);
    Atomics.notify(this.board, TASK);
  }

  /** False if it is too late, and the process is about to end. */
  end(): boolean {
    return Atomics.compareExchange(this.board, TASK, this.count, IDLE) === this.count;
  }
}

export function watch(board: Int32Array): never {
  for (;;) {
    Atomics.wait(board, TASK, IDLE);
    const watched = Atomics.load(board, TASK);
    const deadline = cpuMs() + board[LIMIT_MS]!;
    while (watched !== IDLE && Atomics.wait(board, TASK, watched, LOOK_EVERY_MS) === "timed-out") {
      const overrun = process.memoryUsage.rss() > MOST_BYTES ? "memory" : cpuMs() > deadline && "time";
      if (overrun && Atomics.compareExchange(board, TASK, watched, CONDEMNED) === watched) {
        die(LAST_WORDS[overrun]);
      }
    }
  }
}

/** In the watchdog, a plain exit would only end the thread. */
export function die(lastWords: string): void {
  try {
    writeSync(STDERR, lastWords);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
