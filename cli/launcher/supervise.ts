import { setTimeout as sleep } from "node:timers/promises";

interface Running {
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

export interface Supervised<Instance> {
  readonly current: Instance;
  stop(): Promise<void>;
  restart(): Promise<void>;
}

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

/** Starts something, and again whenever it ends unasked. Only a failure of the first start is thrown. */
export async function supervise<Instance extends Running>(
  name: string,
  start: () => Promise<Instance>,
): Promise<Supervised<Instance>> {
  let current = await start();
  let asked = new AbortController();

  async function keepUp(signal: AbortSignal, firstPauseMs: number): Promise<void> {
    const stopping = new Promise((resolve) => signal.addEventListener("abort", resolve));
    let pauseMs = firstPauseMs;
    for (;;) {
      const since = performance.now();
      await Promise.race([current.exited, stopping]);
      if (signal.aborted) return;
      if (performance.now() - since > LONGEST_PAUSE_MS) pauseMs = FIRST_PAUSE_MS;
      if (pauseMs > 0) console.error(`The ${name} has stopped; starting it again in ${pauseMs / 1000} s.`);
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      pauseMs = Math.min(pauseMs * 2 || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      try {
        current = await start();
      } catch (error) {
        if ((error as Error).message) console.error((error as Error).message);
      }
    }
  }

  let watching = keepUp(asked.signal, FIRST_PAUSE_MS);
  const stop = async () => {
    asked.abort();
    await watching;
    await current.stop();
  };
  return {
    get current() {
      return current;
    },
    stop,
    async restart() {
      const stopped = stop();
      const next = (asked = new AbortController());
      await stopped;
      if (!next.signal.aborted) watching = keepUp(next.signal, 0);
    },
  };
}
