import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import type { Disturbance, Stage } from "@/bench/phase";
import type { Recruit, Troublemaker } from "./troublemakers";

const POLL_MS = 100;
const PATIENCE_MS = 60_000;

/** The first troublemaker enters at once and the others during the first half of the time. All keep on until its end. */
export async function arrangeTrouble(stage: Stage, recruits: Recruit[]): Promise<Disturbance> {
  const { api, signal } = stage;
  const cast = new Map<string, Troublemaker>();
  for (const recruit of recruits) {
    const id = `troublemaker-${cast.size}`;
    await api.tenants.put({ id, name: id });
    cast.set(id, await recruit(stage, id));
  }
  const surprises: unknown[] = [];

  async function act(troublemaker: Troublemaker, entersInMs: number, endsAt: number): Promise<void> {
    await sleep(entersInMs, undefined, { signal });
    for (let count = 0; count === 0 || clock() < endsAt; count++) {
      troublemaker.publish(count === 0).catch((error: unknown) => surprises.push(error));
      await sleep(1000 / troublemaker.perSecond, undefined, { signal });
    }
  }

  return {
    cause(seconds) {
      const [gapMs, endsAt] = [(seconds * 500) / cast.size, clock() + seconds * 1000];
      return Promise.all([...cast.values()].map((each, n) => act(each, n * gapMs, endsAt)));
    },
    async confirm() {
      const deadline = clock() + PATIENCE_MS;
      for (const [id, { sign, hasShownSign }] of cast) {
        while (surprises.length === 0 && !(await hasShownSign())) {
          if (clock() > deadline) throw new Error(`${id} made no trouble: "${sign}" never came.`);
          await sleep(POLL_MS, undefined, { signal });
        }
      }
      if (surprises.length > 0) throw surprises[0];
    },
  };
}
