import { MINUTE_MS } from "@/lib/contract/durations";
import { liveCanary } from "@/lib/engine/policy/placement";
import { compareCanary, WINDOW_MS } from "@/lib/engine/pools/canary";
import { readLayout } from "@/lib/engine/pools/layout";
import { floorTo } from "@/lib/engine/rollups/grains";
import { repeat } from "@/lib/infra/repeat";
import type { Runtime } from "@/lib/infra/runtime";

const LOOK_EVERY_MS = 5000;

/** Every worker watches, so that the canary is not left to judge itself. */
export function watchCanary(runtime: Runtime): () => Promise<void> {
  return repeat(runtime.log, "judge the canary", LOOK_EVERY_MS, () => judgeCanary(runtime, Date.now()));
}

/** Once for each minute, by whichever worker comes first. */
export async function judgeCanary({ db, log }: Runtime, now: number): Promise<void> {
  // Without a worker, its tenants' failures are those of the default pool.
  if (!liveCanary(await readLayout(db))) return;
  const judgedAt = new Date(floorTo(now, MINUTE_MS));
  const [canary] = await db.prisma.canary.updateManyAndReturn({
    where: {
      handedBackAt: null,
      startedAt: { lte: new Date(now - WINDOW_MS) },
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
