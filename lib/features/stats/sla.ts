import { DAY_MS } from "@/lib/contract/durations";
import { invalidField } from "@/lib/contract/errors";
import { firstUuidAt } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { reportableMonths } from "@/lib/contract/schemas/sla";
import { COUNTER_PREFIX, Histogram, type Counts } from "@/lib/pipeline/rollups/counts";
import { sql, type Sql } from "@/lib/platform/database/database";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { service } from "@/lib/features/common/service";
import { pageOfTenants } from "@/lib/features/tenants/read";
import { figuresOf, ratioOf, sumCounts } from "./figures";
import { readSeries } from "./read-rollups";
import { IS_LATE_REPLAY } from "./sql/late-replay";
import { TimeBuckets } from "./time-buckets";

export const getSlaReport = service(operations.stats.sla, async (query, { actor }, { db }) => {
  const months = reportableMonths(Date.now());
  const { month = months[0]! } = query;
  if (!months.includes(month)) {
    throw invalidField(
      "month",
      `Complete statistics are not available for that month. Use one of ${months.join(", ")}.`,
    );
  }
  const start = new Date(`${month}-01T00:00:00Z`);
  const days = new TimeBuckets(start.getTime(), start.setUTCMonth(start.getUTCMonth() + 1), DAY_MS);

  const { rows, next_cursor } = await pageOfTenants(db, await tenantIdFilter(db, actor, query.tenant), query);
  const tenantIds = rows.map(({ id }) => id);
  const [series, pending] = await Promise.all([
    readSeries(db, days, { by: "tenant", tenantIds }),
    countPending(db, days, tenantIds),
  ]);
  const data = rows.map(({ id, externalId, name }) => ({
    tenant: externalId!,
    name,
    month,
    pending: pending.get(id) ?? 0,
    ...slaOf(sumCounts(series.get(id) ?? [])),
  }));
  return { data, next_cursor };
});

function slaOf(counts: Counts) {
  const { time_to_deliver_ms, latency_ms } = figuresOf(counts);
  const { dead_lettered = 0, own_misses = 0, suspension_misses = 0 } = counts;
  const waits = new Histogram(counts, COUNTER_PREFIX.wait);
  const deliveries = waits.size + dead_lettered;
  const on_time = waits.within30s;
  const missed = deliveries - on_time;
  // An SLA miss is counted per attempt, and its delivery may still be pending or have been cancelled.
  const missed_by_hookhaul = Math.min(own_misses, missed);
  const missed_by_suspension = Math.min(suspension_misses, missed - missed_by_hookhaul);
  return {
    deliveries,
    on_time,
    missed_by_hookhaul,
    missed_by_receiver: missed - missed_by_hookhaul - missed_by_suspension,
    missed_by_suspension,
    on_time_share: ratioOf(on_time, deliveries),
    hookhaul_share: ratioOf(deliveries - missed_by_hookhaul, deliveries),
    time_to_deliver_ms,
    latency_ms,
  };
}

async function countPending(db: Sql, { since, until }: TimeBuckets, tenantIds: number[]) {
  const rows = await db.query<{ id: number; count: number }>(sql`
    SELECT tenant_id AS id, count(*)::int FROM pending_deliveries
    WHERE endpoint_id = ANY(ARRAY(SELECT id FROM endpoints WHERE tenant_id = ANY(${tenantIds}::int[])))
      AND delivery_id >= ${firstUuidAt(since)}::uuid AND delivery_id < ${firstUuidAt(until)}::uuid AND NOT ${IS_LATE_REPLAY}
    GROUP BY 1`);
  return new Map(rows.map(({ id, count }) => [id, count]));
}
