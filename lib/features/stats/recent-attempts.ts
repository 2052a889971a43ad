import type { Counts } from "@/lib/pipeline/rollups/counts";
import type { Sql } from "@/lib/platform/database/database";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { readAttemptCounts, type RollupOwnerId } from "./read-rollups";
import { TimeBuckets } from "./time-buckets";

type AttemptsByOwner = Map<RollupOwnerId, Counts>;

export interface RecentAttempts {
  inPeriod: AttemptsByOwner;
  /** Tells `idle` from `healthy`, so that health is the same for every period. */
  inLastDay: AttemptsByOwner;
}

const cache = new SlowQueryCache<AttemptsByOwner>();

/** The attempts of each tenant, or of each endpoint of one tenant. */
export async function readRecentAttempts(
  db: Sql,
  period: "hour" | "day",
  tenantId?: number,
): Promise<RecentAttempts> {
  const read = (period: "hour" | "day") =>
    cache.get(`${tenantId} ${period}`, () =>
      readAttemptCounts(
        db,
        TimeBuckets.ofLast(period, Date.now()),
        tenantId === undefined ? { by: "tenant" } : { by: "endpoint", tenantIds: [tenantId] },
      ),
    );
  // The cache runs two concurrent reads of one key as one query.
  const [inPeriod, inLastDay] = await Promise.all([read(period), read("day")]);
  return { inPeriod, inLastDay };
}
