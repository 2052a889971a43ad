import { setTimeout as sleep } from "node:timers/promises";
import { isUnavailable } from "@/lib/platform/database/errors";
import type { Log } from "@/lib/platform/telemetry/log";

/** Runs `work` now and then again `everyMs` after each run, until the function that it returns is called. */
export function repeat(
  log: Log,
  action: string,
  everyMs: number,
  work: () => Promise<void>,
): () => Promise<void> {
  const stop = new AbortController();
  const loop = (async () => {
    let failing = false;
    while (!stop.signal.aborted) {
      try {
        await work();
        failing = false;
      } catch (err) {
        if (!isUnavailable(err)) log.error({ err }, `cannot ${action}`);
        else if (!failing)
          log.warn({ reason: (err as Error).message }, `cannot ${action}: Postgres is unavailable`);
        failing = true;
      }
      await sleep(everyMs, undefined, { signal: stop.signal }).catch(() => {});
    }
  })();
  return () => {
    stop.abort();
    return loop;
  };
}
