import { MINUTE_MS } from "@/lib/contract/durations";
import type { Canary as CanaryReply, Comparison } from "@/lib/contract/schemas/canary";
import { compareCanary } from "@/lib/engine/pools/canary";
import { floorTo } from "@/lib/engine/rollups/grains";
import type { Store } from "@/lib/infra/database/database";
import type { Canary } from "@/lib/infra/database/generated/client";
import { readWorkingLayout } from "@/lib/services/pools/survey";
import { CostlyReads } from "@/lib/services/stats/costly-reads";

const comparisons = new CostlyReads<Comparison>();

/** Its comparison takes in the minute that is under way, so that a new canary shows figures at once. */
export async function presentCanary(db: Store, canary: Canary): Promise<CanaryReply> {
  const { pool, tiers, startedAt, handedBackAt, verdict } = canary;
  const started_at = startedAt.toISOString();
  const [{ live }, tenants, comparison] = await Promise.all([
    readWorkingLayout(db),
    db.prisma.tenant.count({ where: { tier: { in: tiers }, pool: null, externalId: { not: null } } }),
    (verdict as Comparison | null) ??
      comparisons.get(started_at, () =>
        compareCanary(db, canary, floorTo(Date.now(), MINUTE_MS) + MINUTE_MS),
      ),
  ]);
  const status = handedBackAt ? "handed_back" : live.has(pool) ? "running" : "no_workers";
  return {
    pool,
    tiers,
    status,
    tenants,
    started_at,
    handed_back_at: handedBackAt?.toISOString() ?? null,
    comparison,
  };
}
