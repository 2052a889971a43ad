import { MINUTE_MS } from "@/lib/contract/durations";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import {
  assignedPoolOf,
  knownPools,
  servingPool,
  type TenantPlacement,
} from "@/lib/pipeline/delivery/placement/pool-assignment";
import { COUNTER_PREFIX, Histogram, SLA_TARGET_MS, type Counts } from "@/lib/pipeline/rollups/counts";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import { EVERY_LANE_WITH_DUE_WORK } from "@/lib/pipeline/delivery/sql/find-due-lanes";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { BATCH_WAIT, isUnthrottled } from "@/lib/features/stats/sql/unthrottled-lanes";
import { meterOf } from "@/lib/pipeline/telemetry/meters";
import { sql, type Sql } from "@/lib/platform/database/database";
import { gauge, type Metric, type Series } from "@/lib/platform/telemetry/metrics";
import type { Settings } from "@/lib/platform/config/settings";
import { readLiveLayout, readPoolStatuses } from "@/lib/features/pools/status";
import { sumCounts } from "@/lib/features/stats/figures";
import { readSeries } from "@/lib/features/stats/read-rollups";
import { TimeBuckets } from "@/lib/features/stats/time-buckets";
import { IS_BACKLOG } from "@/lib/features/stats/endpoint-snapshots";

const ON_TIME_TARGET = 0.999;
const RECENT_MS = 2 * MINUTE_MS;
/**
 * Enough to mark a tenant with two million deliveries as late. A full count would time out just when the alert is
 * needed.
 */
const MAX_COUNTED_OVERDUE = 2000;

/** The endpoints `e`, with their tenants `t`, that have due deliveries and are not throttled. */
const dueAndUnthrottled = ({ endpointDefaults }: Settings) => sql`
  FROM endpoints e JOIN tenants t ON t.id = e.tenant_id LEFT JOIN lanes l ON l.endpoint_id = e.id
  WHERE e.id = ANY(ARRAY(${EVERY_LANE_WITH_DUE_WORK})) AND e.deleted_at IS NULL
    AND ${isUnthrottled(Boolean(endpointDefaults.rate_limit))}`;

/** Reads only the first delivery of each lane, so that the query stays cheap under a large backlog. */
export async function oldestDueMetrics(db: Sql, settings: Settings): Promise<Metric[]> {
  const layout = await readLiveLayout(db);
  const groups = await db.query<TenantPlacement & { ageMs: number }>(sql`
    SELECT t.tier, t.pool, ${millisecondsOf(sql`now() - min((
      SELECT ${BATCH_WAIT} + min((
        SELECT due_at FROM pending_deliveries p
        WHERE p.endpoint_id = e.id AND p.parked = false AND p.is_retry = queue.is_retry ORDER BY due_at, position LIMIT 1
      )) FROM unnest('{false,true}'::boolean[]) AS queue(is_retry)
    ))`)} AS "ageMs"
    ${dueAndUnthrottled(settings)} GROUP BY 1, 2`);
  const ages = new Map(knownPools(layout).map((pool) => [pool, 0]));
  for (const group of groups) {
    const assignedPool = assignedPoolOf(layout, group);
    const pool = servingPool(layout, assignedPool) ?? assignedPool;
    ages.set(pool, Math.max(ages.get(pool) ?? 0, group.ageMs / 1000));
  }
  const values = [...ages].map(([pool, value]) => ({ labels: { pool }, value }));
  return [
    gauge(
      "hookhaul_oldest_due_seconds",
      "How long the oldest delivery that could be sent has waited.",
      values,
    ),
  ];
}

export async function poolMetrics(db: Sql): Promise<Metric[]> {
  const pools = await readPoolStatuses(db);
  const rolledBack = await db.query(sql`SELECT FROM canary WHERE handed_back_at IS NOT NULL`);
  const byPool = (field: "workers" | "tenants") =>
    pools.map((pool) => ({ labels: { pool: pool.name }, value: pool[field] }));
  return [
    gauge("hookhaul_pool_workers", "Workers whose lease is current.", byPool("workers")),
    gauge("hookhaul_pool_tenants", "Tenants that belong to the pool.", byPool("tenants")),
    gauge("hookhaul_canary_handed_back", "1 if the canary was rolled back.", rolledBack.length),
  ];
}

export async function backlogMetrics(db: Sql): Promise<Metric[]> {
  const rows = await db.query<{ tier: string; value: number }>(sql`
    SELECT tier, sum(size)::float8 AS value
    FROM (SELECT tenant_id, count(*) AS size FROM pending_deliveries WHERE ${IS_BACKLOG} GROUP BY 1) p
    JOIN tenants t ON t.id = p.tenant_id GROUP BY 1`);
  return [
    gauge(
      "hookhaul_backlog",
      "Pending deliveries, without those that are held or scheduled for later.",
      byTier(rows),
    ),
  ];
}

/** Counts only Hookhaul's own delay: at any time, more than 1% of tenants have a receiver that is down. */
export async function lateTenantMetrics(db: Sql, settings: Settings): Promise<Metric[]> {
  const now = floorTo(Date.now(), MINUTE_MS);
  const recent = await readSeries(db, new TimeBuckets(now - RECENT_MS, now + MINUTE_MS, MINUTE_MS), {
    by: "tenant",
  });
  const tenants = await db.query<{ id: number; tier: string; overdue: number }>(sql`
    WITH stuck AS (
      SELECT t.id, sum((
        SELECT count(*) FROM (
          SELECT FROM pending_deliveries p
          WHERE p.endpoint_id = e.id AND p.parked = false AND p.is_retry = false
            AND due_at < now() - ${SLA_TARGET_MS}::int * interval '1 ms' - ${BATCH_WAIT}
          LIMIT ${MAX_COUNTED_OVERDUE}::int
        ) overdue
      ))::float8 AS overdue
      ${dueAndUnthrottled(settings)} GROUP BY 1
    )
    SELECT id, tier, coalesce(overdue, 0) AS overdue FROM tenants LEFT JOIN stuck USING (id)
    WHERE id = ANY(${[...recent.keys()]}::int[]) OR overdue > 0`);

  const late = tenants.filter(({ id, overdue }) => isLate(sumCounts(recent.get(id) ?? []), overdue));
  const count = (some: typeof tenants) => byTier(some.map(({ tier }) => ({ tier, value: 1 })));
  return [
    gauge(
      "hookhaul_tenants_active",
      "Tenants with attempts or overdue deliveries in the last two minutes.",
      count(tenants),
    ),
    gauge(
      "hookhaul_tenants_late",
      "Active tenants for which Hookhaul delayed more than 0.1% of deliveries beyond 30 s.",
      count(late),
    ),
  ];
}

function isLate(counts: Counts, overdue: number): boolean {
  const { own_misses = 0, dead_lettered = 0 } = counts;
  const deliveries = new Histogram(counts, COUNTER_PREFIX.wait).size + dead_lettered + overdue;
  return own_misses + overdue > deliveries * (1 - ON_TIME_TARGET);
}

/** Series with the same labels are added up when they are exposed. */
function byTier(rows: { tier: string; value: number }[]): Series[] {
  const zero = { tier: DEFAULT_TIER, value: 0 };
  return [zero, ...rows].map(({ tier, value }) => ({ labels: { tier: meterOf(tier).tier }, value }));
}
