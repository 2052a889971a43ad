import { MINUTE_MS } from "@/lib/contract/durations";
import type { CanaryResponse, Comparison } from "@/lib/contract/schemas/canary";
import { compareCanary } from "./sql/samples";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import type { Store } from "@/lib/platform/database/database";
import type { Canary } from "@/lib/platform/database/generated/client";
import { readLiveLayout } from "@/lib/features/pools/status";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";

const comparisons = new SlowQueryCache<Comparison>();

/** The comparison includes the current minute, so that a new canary shows statistics immediately. */
export async function presentCanary(db: Store, canary: Canary): Promise<CanaryResponse> {
  const { pool, tiers, startedAt, rolledBackAt, verdict } = canary;
  const started_at = startedAt.toISOString();
  const [{ live }, tenants, comparison] = await Promise.all([
    readLiveLayout(db),
    db.prisma.tenant.count({ where: { tier: { in: tiers }, pool: null, externalId: { not: null } } }),
    (verdict as Comparison | null) ??
      comparisons.get(started_at, () =>
        compareCanary(db, canary, floorTo(Date.now(), MINUTE_MS) + MINUTE_MS),
      ),
  ]);
  const status = rolledBackAt ? "handed_back" : live.has(pool) ? "running" : "no_workers";
  return {
    pool,
    tiers,
    status,
    tenants,
    started_at,
    handed_back_at: rolledBackAt?.toISOString() ?? null,
    comparison,
  };
}
