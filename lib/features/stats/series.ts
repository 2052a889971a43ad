import { firstUuidAt } from "@/lib/contract/ids";
import { addCounts, SLA_TARGET_MS, type Counts } from "@/lib/pipeline/rollups/counts";
import { ALL_TENANTS_ID } from "./rollup-store";
import { sql, type Sql } from "@/lib/platform/database/database";
import { allOf } from "@/lib/features/common/bounded-scan";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { isOutstanding } from "@/lib/features/dead-letters/outstanding";
import { emptySeries, readSeries } from "./read-rollups";
import { IS_LATE_REPLAY } from "./sql/late-replay";
import type { TimeBuckets } from "./time-buckets";

export interface StatsScope {
  tenantId?: number | undefined;
  endpointId?: string | undefined;
  eventType?: string | undefined;
}

const cache = new SlowQueryCache<Counts[]>();

/** The counts per time bucket, including `pending` and its subset `overdue`, and the `outstanding` dead letters. */
export function seriesOf(db: Sql, buckets: TimeBuckets, scope: StatsScope): Promise<Counts[]> {
  const { tenantId, endpointId, eventType } = scope;
  return cache.get(`${buckets.key} ${tenantId} ${endpointId} ${JSON.stringify(eventType)}`, async () => {
    const [counted, pending, outstanding] = await Promise.all([
      readSeries(db, buckets, {
        by: "all",
        tenantIds: tenantId === undefined ? undefined : [tenantId],
        endpointIds: endpointId === undefined ? undefined : [endpointId],
        eventType,
      }),
      countPending(db, buckets, scope),
      countOutstanding(db, buckets, scope),
    ]);
    const series = counted.get(ALL_TENANTS_ID) ?? emptySeries(buckets);
    for (const { bucket, ...counts } of [...pending, ...outstanding]) addCounts(series[bucket]!, counts);
    return series;
  });
}

/** Reads the queue directly, because counting deliveries on creation would slow every publish. */
async function countPending(db: Sql, buckets: TimeBuckets, { tenantId, endpointId, eventType }: StatsScope) {
  // Passing the lanes as values lets the planner estimate their share of the queue.
  let lanes = endpointId ? [endpointId] : undefined;
  if (tenantId !== undefined) lanes ??= await endpointIdsOfTenant(db, tenantId);
  const starts = buckets.map((bucket) => firstUuidAt(buckets.startOf(bucket)));
  const late = Date.now() - SLA_TARGET_MS;
  return db.query<{ bucket: number; pending: number; overdue: number }>(sql`
    SELECT width_bucket(delivery_id, ${starts}::uuid[]) - 1 AS bucket, count(*)::int AS pending,
      count(*) FILTER (WHERE CASE WHEN ${IS_LATE_REPLAY} THEN false
        WHEN attempts = 0 THEN due_at < ${new Date(late)}::timestamptz
        ELSE delivery_id < ${firstUuidAt(late)}::uuid END)::int AS overdue
    FROM pending_deliveries WHERE ${allOf([
      sql`delivery_id >= ${starts[0]}::uuid AND delivery_id < ${firstUuidAt(buckets.until)}::uuid`,
      lanes && sql`endpoint_id = ANY(${lanes}::uuid[])`,
      eventType && sql`event_type = ${eventType}`,
    ])}
    GROUP BY 1`);
}

function countOutstanding(db: Sql, buckets: TimeBuckets, { tenantId, endpointId, eventType }: StatsScope) {
  const starts = buckets.map((bucket) => firstUuidAt(buckets.startOf(bucket)));
  return db.query<{ bucket: number; outstanding: number }>(sql`
    SELECT width_bucket(delivery_id, ${starts}::uuid[]) - 1 AS bucket, count(*)::int AS outstanding
    FROM dead_letters WHERE ${allOf([
      isOutstanding(tenantId),
      sql`delivery_id >= ${starts[0]}::uuid AND delivery_id < ${firstUuidAt(buckets.until)}::uuid`,
      tenantId !== undefined && sql`tenant_id = ${tenantId}::int`,
      endpointId && sql`endpoint_id = ${endpointId}::uuid`,
      eventType && sql`event_type = ${eventType}`,
    ])}
    GROUP BY 1`);
}

export async function endpointIdsOfTenant(db: Sql, tenantId: number): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    sql`SELECT id FROM endpoints WHERE tenant_id = ${tenantId}::int`,
  );
  return rows.map(({ id }) => id);
}
