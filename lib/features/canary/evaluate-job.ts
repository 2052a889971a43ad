import { MINUTE_MS } from "@/lib/contract/durations";
import { liveCanary } from "@/lib/pipeline/delivery/placement/pool-assignment";
import { compareCanary, CANARY_WINDOW_MS } from "./sql/samples";
import { readPoolLayout } from "@/lib/pipeline/delivery/placement/read-pool-layout";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";

const POLL_INTERVAL_MS = 5000;

/** Runs on every worker, so that a rollback does not depend on the canary's own workers. */
export function startCanaryJob(runtime: Runtime): () => Promise<void> {
  return repeat(runtime.log, "evaluate the canary", POLL_INTERVAL_MS, () =>
    evaluateCanary(runtime, Date.now()),
  );
}

/** Evaluates each minute once, on the first worker to get there. */
export async function evaluateCanary({ db, log }: Runtime, now: number): Promise<void> {
  // While the canary has no worker, the default pool sends for its tenants and causes their failures.
  if (!liveCanary(await readPoolLayout(db))) return;
  const evaluatedAt = new Date(floorTo(now, MINUTE_MS));
  const [canary] = await db.prisma.canary.updateManyAndReturn({
    where: {
      rolledBackAt: null,
      startedAt: { lte: new Date(now - CANARY_WINDOW_MS) },
      OR: [{ evaluatedAt: null }, { evaluatedAt: { lt: evaluatedAt } }],
    },
    data: { evaluatedAt },
  });
  if (!canary) return;
  const comparison = await compareCanary(db, canary, evaluatedAt.getTime());
  if (comparison.judgement !== "lower_throughout") return;
  // An admin may have started another canary in the meantime.
  const { count } = await db.prisma.canary.updateMany({
    where: { startedAt: canary.startedAt },
    data: { rolledBackAt: new Date(now), verdict: comparison },
  });
  if (count > 0)
    log.warn(
      { pool: canary.pool, ...comparison },
      "the canary was rolled back because its success rate is too low",
    );
}
