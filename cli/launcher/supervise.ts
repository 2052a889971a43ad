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

const MIN_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;

/** Restarts the instance with backoff whenever it exits unexpectedly. Only a failure of the first start is thrown. */
export async function supervise<Instance extends Running>(
  name: string,
  start: () => Promise<Instance>,
): Promise<Supervised<Instance>> {
  let current = await start();
  let controller = new AbortController();

  async function restartOnExit(signal: AbortSignal, firstBackoffMs: number): Promise<void> {
    const stopping = new Promise((resolve) => signal.addEventListener("abort", resolve));
    let backoffMs = firstBackoffMs;
    for (;;) {
      const since = performance.now();
      await Promise.race([current.exited, stopping]);
      if (signal.aborted) return;
      if (performance.now() - since > MAX_BACKOFF_MS) backoffMs = MIN_BACKOFF_MS;
      if (backoffMs > 0)
        console.error(`The ${name} has stopped; starting it again in ${backoffMs / 1000} s.`);
      await sleep(backoffMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      backoffMs = Math.min(backoffMs * 2 || MIN_BACKOFF_MS, MAX_BACKOFF_MS);
      try {
        current = await start();
      } catch (error) {
        if ((error as Error).message) console.error((error as Error).message);
      }
    }
  }

  let watching = restartOnExit(controller.signal, MIN_BACKOFF_MS);
  const stop = async () => {
    controller.abort();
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
      const next = (controller = new AbortController());
      await stopped;
      if (!next.signal.aborted) watching = restartOnExit(next.signal, 0);
    },
  };
}
