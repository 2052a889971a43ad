import { MINUTE_MS } from "@/lib/contract/durations";
import { liveCanary } from "@/lib/pipeline/delivery/placement/pool-assignment";
import { compareCanary, CANARY_WINDOW_MS } from "./sql/samples";
import { readPoolLayout } from "@/lib/pipeline/delivery/placement/read-pool-layout";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";

const LOOK_EVERY_MS = 5000;

/** Every worker watches, so that the canary is not left to judge itself. */
export function startCanaryJob(runtime: Runtime): () => Promise<void> {
  return repeat(runtime.log, "judge the canary", LOOK_EVERY_MS, () => evaluateCanary(runtime, Date.now()));
}

/** Once for each minute, by whichever worker comes first. */
export async function evaluateCanary({ db, log }: Runtime, now: number): Promise<void> {
  // Without a worker, its tenants' failures are those of the default pool.
  if (!liveCanary(await readPoolLayout(db))) return;
  const judgedAt = new Date(floorTo(now, MINUTE_MS));
  const [canary] = await db.prisma.canary.updateManyAndReturn({
    where: {
      handedBackAt: null,
      startedAt: { lte: new Date(now - CANARY_WINDOW_MS) },
      OR: [{ judgedAt: null }, { judgedAt: { lt: judgedAt } }],
    },
    data: { judgedAt },
  });
  if (!canary) return;
  const verdict = await compareCanary(db, canary, judgedAt.getTime());
  if (verdict.judgement !== "lower_throughout") return;
  // An admin may have started another meanwhile.
  const { count } = await db.prisma.canary.updateMany({
    where: { startedAt: canary.startedAt },
    data: { handedBackAt: new Date(now), verdict },
  });
  if (count > 0) log.warn({ pool: canary.pool, ...verdict }, "the canary hands its tenants back");
}
