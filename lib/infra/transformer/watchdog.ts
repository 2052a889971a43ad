import { once } from "node:events";
import { writeSync } from "node:fs";
import { Session } from "node:inspector";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { LAST_WORDS, type Terms } from "./protocol";

const LOOK_EVERY_MS = 5;
/** Between two rests. Shorter stints would spend much of a task's time on stopping and starting. */
const STINT_MS = 8;
const IDLE = 0;
const CONDEMNED = -1;
const STDERR = 2;
/** Places on the board that the two threads share. */
const [TASK, LIMIT_MS, MAY_REST, IS_RESTING] = [0, 1, 2, 3];

export const MOST_BYTES = TRANSFORMATION_LIMITS.memoryMib * 1024 * 1024;

/** Time on a core rather than on the clock, so that a busy machine does not fail a sound expression. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * A thread that makes a task rest, and ends the process when it passes a limit. It sees into regular expressions and
 * native memory too.
 */
export class Watchdog {
  private readonly board = new Int32Array(new SharedArrayBuffer(16));
  private count = 0;
  private restFactor = 0;
  private restedAt = 0;

  /** `entry` must call `watch` with its `workerData`. */
  async start(entry: URL): Promise<void> {
    Object.assign(globalThis, { rest: () => this.rest() });
    const thread = new Worker(entry, { workerData: this.board, execArgv: [] });
    await once(thread, "message");
  }

  begin({ limitMs, restFactor }: Terms): void {
    this.count = (this.count % 2 ** 30) + 1;
    [this.restFactor, this.restedAt] = [restFactor, cpuMs()];
    this.board[LIMIT_MS] = limitMs;
    this.board[MAY_REST] = Number(restFactor > 0);
    Atomics.store(this.board, TASK, this.count);
    Atomics.notify(this.board, TASK);
  }

  /** False if it is too late, and the process is about to end. */
  end(): boolean {
    return Atomics.compareExchange(this.board, TASK, this.count, IDLE) === this.count;
  }

  private rest(): void {
    Atomics.store(this.board, IS_RESTING, 1);
    Atomics.wait(this.board, IS_RESTING, 1, (cpuMs() - this.restedAt) * this.restFactor);
    this.restedAt = cpuMs();
    Atomics.store(this.board, IS_RESTING, 0);
    Atomics.notify(this.board, IS_RESTING);
  }
}

export async function watch(board: Int32Array): Promise<never> {
  // Only the inspector can break into whatever another thread is running and let it go on. It opens no port.
  const mainThread = new Session();
  mainThread.connectToMainThread();
  for (;;) {
    Atomics.wait(board, TASK, IDLE);
    const watched = Atomics.load(board, TASK);
    let stintBeganAt = cpuMs();
    const deadline = stintBeganAt + board[LIMIT_MS]!;
    while (watched !== IDLE && Atomics.wait(board, TASK, watched, LOOK_EVERY_MS) === "timed-out") {
      const overrun = process.memoryUsage.rss() > MOST_BYTES ? "memory" : cpuMs() > deadline && "time";
      if (overrun && Atomics.compareExchange(board, TASK, watched, CONDEMNED) === watched) {
        die(LAST_WORDS[overrun]);
      }
      // Looking at a task that rests would use up its time.
      Atomics.wait(board, IS_RESTING, 1);
      if (!board[MAY_REST] || cpuMs() - stintBeganAt < STINT_MS) continue;
      stintBeganAt = cpuMs();
      mainThread.post("Runtime.evaluate", { expression: "rest()" });
      // The inspector's replies would pile up.
      await nextTurn();
    }
  }
}

/** A plain exit would wait for the watchdog to leave the inspector. */
export function die(lastWords: string): void {
  try {
    writeSync(STDERR, lastWords);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
