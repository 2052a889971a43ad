import { addCounts, type Counts } from "@/lib/pipeline/rollups/counts";
import { ROLLUP_DELTA_JSON, talliesOf, type RollupDelta } from "@/lib/pipeline/rollups/deltas";
import { ALL_TENANTS_ID } from "./rollup-store";
import type { Tally } from "@/lib/pipeline/rollups/tally";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { allOf } from "@/lib/features/common/bounded-scan";
import type { TimeBuckets } from "./time-buckets";

interface Selection {
  /** How counts are grouped. With "all", the only owner is `ALL_TENANTS_ID`. */
  by: "all" | "tenant" | "endpoint";
  tenantIds?: number[] | undefined;
  endpointIds?: string[] | undefined;
  eventType?: string | undefined;
}

/** A tenant's or an endpoint's id. */
export type RollupOwnerId = number | string;

type Row = [RollupOwnerId, startMs: number, Counts];

/** Each owner's counts per time bucket. Owners with no counts are omitted. */
export async function readSeries(
  db: Sql,
  buckets: TimeBuckets,
  selection: Selection,
): Promise<Map<RollupOwnerId, Counts[]>> {
  const rows = await read(
    db,
    buckets,
    selection,
    (owner, from) => sql`SELECT json_build_array(${owner}, ${millisecondsOf(sql`start`)}, counts) ${from}`,
  );
  const series = new Map<RollupOwnerId, Counts[]>();
  for (const [owner, startMs, counts] of rows) {
    if (!series.has(owner)) series.set(owner, emptySeries(buckets));
    addCounts(series.get(owner)![buckets.indexAt(startMs)]!, counts);
  }
  return series;
}

export const emptySeries = (buckets: TimeBuckets) => buckets.map((): Counts => ({}));

/** Each owner's attempts over the whole range. Cheaper than `readSeries`, so use this to read all owners. */
export async function readAttemptCounts(
  db: Sql,
  buckets: TimeBuckets,
  selection: Selection,
): Promise<Map<RollupOwnerId, Counts>> {
  const rows = await read(
    db,
    buckets,
    selection,
    (owner, from) => sql`
      SELECT json_build_array(${owner}, 0, json_build_object(
        'succeeded', coalesce(sum((counts -> 'succeeded')::float8), 0),
        'failed', coalesce(sum((counts -> 'failed')::float8), 0)
      )) ${from} GROUP BY ${owner}`,
  );
  const totals = new Map<RollupOwnerId, Counts>();
  for (const [owner, , counts] of rows) totals.set(owner, addCounts(totals.get(owner) ?? {}, counts));
  return totals;
}

/** One statement reads both rollups and deltas, so that a concurrent aggregation cannot lose or double any count. */
async function read(
  db: Sql,
  buckets: TimeBuckets,
  selection: Selection,
  select: (owner: Statement, from: Statement) => Statement,
): Promise<Row[]> {
  const { by, tenantIds, endpointIds, eventType } = selection;
  const table = by === "endpoint" || endpointIds || eventType ? sql`endpoint_rollups` : sql`tenant_rollups`;
  const owner = { all: sql`${ALL_TENANTS_ID}::int`, tenant: sql`tenant_id`, endpoint: sql`endpoint_id` }[by];
  const allTenants = sql`tenant_id ${by === "all" ? sql`=` : sql`<>`} ${ALL_TENANTS_ID}::int`;
  const from = sql`FROM ${table} WHERE ${allOf([
    tenantIds ? sql`tenant_id = ANY(${tenantIds}::int[])` : allTenants,
    sql`grain = ${buckets.grain.name}::rollup_grain`,
    sql`start >= ${new Date(buckets.since)}::timestamptz AND start < ${new Date(buckets.until)}::timestamptz`,
    endpointIds && sql`endpoint_id = ANY(${endpointIds}::uuid[])`,
    eventType && sql`event_type = ${eventType}`,
  ])}`;
  const [found] = await db.query<{ aggregated: Row[]; deltas: RollupDelta[] }>(sql`
    SELECT to_json(ARRAY(${select(owner, from)})) AS aggregated, to_json(ARRAY(
      SELECT ${ROLLUP_DELTA_JSON} FROM rollup_deltas WHERE ${allOf([tenantIds && sql`tenant_ids && ${tenantIds}::int[]`])}
    )) AS deltas`);

  const isSelected = (tally: Tally) =>
    tally.startMs >= buckets.since &&
    tally.startMs < buckets.until &&
    (tenantIds?.includes(tally.tenantId) ?? true) &&
    (endpointIds?.includes(tally.endpointId) ?? true) &&
    (eventType ?? tally.eventType) === tally.eventType;
  const ownerOf = (tally: Tally) =>
    ({ all: ALL_TENANTS_ID, tenant: tally.tenantId, endpoint: tally.endpointId })[by];
  const unaggregated = found!.deltas.flatMap(talliesOf).filter(isSelected);
  return found!.aggregated.concat(
    unaggregated.map((tally): Row => [ownerOf(tally), tally.startMs, tally.counts]),
  );
}
