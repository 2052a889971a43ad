import { firstUuidAt } from "@/lib/contract/ids";
import { addCounts, SLA_TARGET_MS, type Counts } from "@/lib/pipeline/rollups/counts";
import { ALL_TENANTS_ID } from "./rollup-store";
import { sql, type Sql } from "@/lib/platform/database/database";
import { allOf } from "@/lib/features/common/bounded-scan";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { emptySeries, readSeries } from "./read-rollups";
import type { TimeBuckets } from "./time-buckets";

export interface StatsScope {
  tenantId?: number | undefined;
  endpointId?: string | undefined;
  eventType?: string | undefined;
}

const reads = new SlowQueryCache<Counts[]>();

/** The counts for each step, with `pending` and its `overdue` part among them. */
export function seriesOf(db: Sql, steps: TimeBuckets, subject: StatsScope): Promise<Counts[]> {
  const { tenantId, endpointId, eventType } = subject;
  return reads.get(`${steps.key} ${tenantId} ${endpointId} ${JSON.stringify(eventType)}`, async () => {
    const [counted, pending] = await Promise.all([
      readSeries(db, steps, {
        by: "all",
        tenantIds: tenantId === undefined ? undefined : [tenantId],
        endpointIds: endpointId === undefined ? undefined : [endpointId],
        eventType,
      }),
      countPending(db, steps, subject),
    ]);
    const series = counted.get(ALL_TENANTS_ID) ?? emptySeries(steps);
    for (const { step, ...counts } of pending) addCounts(series[step]!, counts);
    return series;
  });
}

/** From the queue itself, since counting deliveries as they are made would slow every publish. */
async function countPending(db: Sql, steps: TimeBuckets, { tenantId, endpointId, eventType }: StatsScope) {
  // Given as values, the lanes let the planner see whether their backlog is most of the queue.
  const lanes = await (endpointId
    ? [endpointId]
    : tenantId === undefined
      ? undefined
      : endpointIdsOfTenant(db, tenantId));
  const starts = steps.map((step) => firstUuidAt(steps.startOf(step)));
  const late = Date.now() - SLA_TARGET_MS;
  return db.query<{ step: number; pending: number; overdue: number }>(sql`
    SELECT width_bucket(delivery_id, ${starts}::uuid[]) - 1 AS step, count(*)::int AS pending,
      count(*) FILTER (WHERE CASE WHEN attempts = 0 THEN due_at < ${new Date(late)}::timestamptz
        ELSE delivery_id < ${firstUuidAt(late)}::uuid END)::int AS overdue
    FROM pending_deliveries WHERE ${allOf([
      sql`delivery_id >= ${starts[0]}::uuid AND delivery_id < ${firstUuidAt(steps.until)}::uuid`,
      lanes && sql`endpoint_id = ANY(${lanes}::uuid[])`,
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
