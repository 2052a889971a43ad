import { DAY_MS, HOUR_MS } from "@/lib/contract/durations";
import { invalidField } from "@/lib/contract/errors";
import { firstUuidAt } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import type { DeliveryCounts } from "@/lib/contract/schemas/stats";
import { addCounts, type Counts } from "@/lib/pipeline/rollups/counts";
import { floorTo, GRAINS, type Grain } from "@/lib/pipeline/rollups/grains";
import { sql, type Sql } from "@/lib/platform/database/database";
import { allOf, TENANT_NOT_DELETED } from "@/lib/features/common/bounded-scan";
import { service } from "@/lib/features/common/service";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { retentionDays } from "@/lib/features/retention/retention-days";
import { deliveriesOf, sumCounts } from "./figures";
import { scopeOf } from "./scope";
import { seriesOf, type StatsScope } from "./series";
import { isoTime, TimeBuckets } from "./time-buckets";

/** A part of the period, to count from the rollups of `grain`, or else row by row. */
interface Part {
  since: number;
  until: number;
  grain?: Grain;
}

type Count = [timeMs: number, Counts];

const MAX_SCANNED_ROWS = 200_000;
const MAX_DAYS = 400;
const NONE: DeliveryCounts = { delivered: 0, pending: 0, dead_lettered: 0, cancelled: 0 };

const cache = new SlowQueryCache<{ bucket: number; status: string; count: number; scanned: number }[]>();

export const countDeliveries = service(operations.stats.deliveries, async (query, { actor }, { db }) => {
  const now = Date.now();
  const end = query.until ? Date.parse(query.until) : Infinity;
  const last = Math.min(end, now + 1);
  const since = Math.max(0, query.since ? Date.parse(query.since) : floorTo(last - DAY_MS, HOUR_MS));
  if (since >= last)
    throw invalidField("since", "The `since` time must be before `until` and not in the future.");
  const scope = await scopeOf(db, actor, query);
  const incomplete = { since: isoTime(since), until: isoTime(last), totals: null, series: [] };
  if (last - since > MAX_DAYS * DAY_MS) return incomplete;

  const chart = TimeBuckets.forChart(since, last, now);
  const until = Math.min(end, chart.until);
  // Rollups outlive the deliveries that retention removes.
  const retainedSince = floorTo(now, DAY_MS) - (await retentionDays(db)) * DAY_MS;
  const grains = GRAINS.filter(({ ms }) => ms <= chart.stepMs);
  const parts = split({ since, until }, grains, (grain) => Math.max(now - grain.reachMs, retainedSince));
  const buckets = parts.some(({ grain }) => grain) ? chart : TimeBuckets.finest(since, Math.min(until, last));

  const counted = await Promise.all(parts.map((part) => countPart(db, part, buckets, scope)));
  if (!counted.every((counts) => counts !== null)) return incomplete;
  const series = buckets.map((): Counts => ({ ...NONE }));
  for (const [timeMs, counts] of counted.flat()) addCounts(series[buckets.indexAt(timeMs)]!, counts);
  return {
    since: isoTime(since),
    until: isoTime(until),
    totals: { ...NONE, ...sumCounts(series) },
    series: series.map((counts, index) => ({
      since: isoTime(Math.max(buckets.startOf(index), since)),
      until: isoTime(Math.min(buckets.startOf(index + 1), until)),
      deliveries: { ...NONE, ...counts },
    })),
  };
});

/** Covers a period with the coarsest rollups that fit wholly inside it, and its edges with finer ones. */
function split({ since, until }: Part, grains: Grain[], usableSince: (grain: Grain) => number): Part[] {
  if (since >= until) return [];
  const grain = grains.at(-1);
  if (!grain) return [{ since, until }];
  const finer = (since: number, until: number) => split({ since, until }, grains.slice(0, -1), usableSince);
  const from = Math.ceil(Math.max(since, usableSince(grain)) / grain.ms) * grain.ms;
  const to = floorTo(until, grain.ms);
  if (from >= to) return finer(since, until);
  return [...finer(since, from), { since: from, until: to, grain }, ...finer(to, until)];
}

/** Null if the part has too many rows to count. */
async function countPart(
  db: Sql,
  part: Part,
  buckets: TimeBuckets,
  scope: StatsScope,
): Promise<Count[] | null> {
  if (part.grain) {
    const rollups = new TimeBuckets(part.since, part.until, part.grain.ms);
    const series = await seriesOf(db, rollups, scope);
    return series.map((counts, index) => [rollups.startOf(index), deliveriesOf(counts)]);
  }
  const { tenantId, endpointId, eventType } = scope;
  const starts = buckets.map((bucket) => firstUuidAt(buckets.startOf(bucket)));
  const rows = await cache.get(JSON.stringify([part, buckets.key, scope]), () =>
    db.query(sql`
      SELECT width_bucket(id, ${starts}::uuid[]) - 1 AS bucket, status::text, count(*)::int AS scanned,
        count(*) FILTER (WHERE ${allOf([
          eventType && sql`event_type = ${eventType}`,
          tenantId === undefined && TENANT_NOT_DELETED,
        ])})::int AS count
      FROM (
        SELECT id, status, event_type, tenant_id FROM deliveries WHERE ${allOf([
          sql`id >= ${firstUuidAt(part.since)}::uuid AND id < ${firstUuidAt(part.until)}::uuid`,
          endpointId
            ? sql`endpoint_id = ${endpointId}::uuid`
            : tenantId !== undefined && sql`tenant_id = ${tenantId}::int`,
        ])} LIMIT ${MAX_SCANNED_ROWS}::int
      ) s GROUP BY 1, 2`),
  );
  if (rows.reduce((sum, { scanned }) => sum + scanned, 0) === MAX_SCANNED_ROWS) return null;
  return rows.map(({ bucket, status, count }) => [buckets.startOf(bucket), { [status]: count }]);
}
