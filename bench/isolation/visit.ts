import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import { untilChildrenIdle } from "./children";
import type { Stage } from "./stage";
import type { Recruit, Troublemaker } from "./troublemakers";

const POLL_MS = 500;
const PATIENCE_MS = 90_000;
/** Longer than the worker's pause between two runaways. */
const IDLE_MS = 10_000;

/** Gives the time when the trouble stopped, and rejects unless it really happened. */
export type Visit = (seconds: number) => Promise<number>;

/**
 * The first troublemaker enters at once and the others during the first half of `seconds`. They stay until its end, and
 * on until each has met its named error. They are new tenants, since Hookhaul remembers who has made trouble.
 */
export async function arrangeVisit(stage: Stage, name: string, recruits: Recruit[]): Promise<Visit> {
  const { api, pids, signal } = stage;
  const cast = new Map<string, Troublemaker>();
  for (const recruit of recruits) {
    const id = `${name}-${cast.size}`;
    await api.tenants.put({ id, name: id });
    cast.set(id, await recruit(stage, id));
  }
  const surprises: unknown[] = [];
  let isOver = false;

  async function act(troublemaker: Troublemaker, entersInMs: number): Promise<void> {
    const replies: Promise<unknown>[] = [];
    await sleep(entersInMs, undefined, { signal });
    do {
      replies.push(
        troublemaker.publish(replies.length === 0).catch((error: unknown) => surprises.push(error)),
      );
      await sleep(1000 / troublemaker.perSecond, undefined, { signal });
    } while (!isOver);
    await Promise.all(replies);
    await troublemaker.leave?.();
  }

  async function untilSigns(seconds: number): Promise<void> {
    await sleep(seconds * 1000, undefined, { signal });
    const deadline = clock() + PATIENCE_MS;
    for (const [id, { sign, hasShownSign }] of cast) {
      while (surprises.length === 0 && !(await hasShownSign())) {
        if (clock() > deadline) throw new Error(`${id} made no trouble: "${sign}" never came.`);
        await sleep(POLL_MS, undefined, { signal });
      }
    }
  }

  return async (seconds) => {
    await Promise.all([
      ...[...cast.values()].map((each, n) => act(each, (n * seconds * 500) / cast.size)),
      untilSigns(seconds).finally(() => (isOver = true)),
    ]);
    if (surprises.length > 0) throw surprises[0];
    return untilChildrenIdle(pids.worker!, IDLE_MS, signal);
  };
}
