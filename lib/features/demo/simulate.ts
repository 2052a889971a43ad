import { DAY_MS, HOUR_MS } from "@/lib/contract/durations";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import type { StoredTenant } from "./tenants";
import { SAMPLE_EVENT_TYPES } from "./event-types";
import { HISTORY_DAYS, RETRY_SCHEDULE_MS } from "./plan";

/** How far the traffic of a day swings around its mean. */
const DAILY_SWING = 0.35;
/** History ends this long ago, so that its last attempts have had time to end. */
const MARGIN_MS = 10_000;

const runningTotals = (values: number[]) => {
  let total = 0;
  return [0, ...values.map((value) => (total += value))];
};

const offsets = runningTotals(RETRY_SCHEDULE_MS);

/** When each attempt is due, from its delivery's creation. */
export const ATTEMPT_OFFSETS = sql`(${offsets}::float8[])`;

/** A version 7 UUID. */
export const uuidAt = (timeMs: Statement) => sql`encode(
  int8send(((${timeMs})::bigint << 16) + x'7000'::int + (random() * 4095)::int) || substr(uuid_send(gen_random_uuid()), 9),
  'hex'
)::uuid`;

/** One of `values`, by the weights of `items`. */
function pickWeighted(items: { weight: number }[], values: Statement): Statement {
  const starts = runningTotals(items.map(({ weight }) => weight));
  const total = starts.pop();
  return sql`(${values})[width_bucket(random() * ${total}::float8, ${starts}::float8[])]`;
}

/** Creates the table `sample_events`, oldest first. The cosine term gives the traffic a daily cycle. */
export async function simulateEvents(db: Sql, tenants: StoredTenant[], count: number, now: number) {
  const span = HISTORY_DAYS * DAY_MS;
  const from = sql`${now - MARGIN_MS - span}::float8`;
  const radian = sql`${DAY_MS / (2 * Math.PI)}::float8`;
  await db.query(sql`
    CREATE UNLOGGED TABLE sample_events AS
    SELECT ${uuidAt(sql`at`)} AS id, e.*, t.name AS type, convert_to(
      replace(replace(t.template, '{n}', n::text), '{amount}', (500 + random() ^ 3 * 90000)::int::text), 'UTF8'
    ) AS data
    FROM (
      SELECT n, floor(even + ${DAILY_SWING}::float8 * ${radian} * (cos(even / ${radian}) - cos(${from} / ${radian}))) AS at,
        ${pickWeighted(tenants, sql`${tenants.map(({ id }) => id)}::int[]`)} AS tenant_id,
        ${pickWeighted(SAMPLE_EVENT_TYPES, sql`${SAMPLE_EVENT_TYPES.map((_type, kind) => kind + 1)}::int[]`)} AS kind
      FROM (
        SELECT n, ${from} + (n - random()) * ${span / count}::float8 AS even FROM generate_series(1, ${count}::int) n
      ) spread
    ) e, LATERAL (
      SELECT (${SAMPLE_EVENT_TYPES.map(({ name }) => name)}::text[])[kind] AS name,
        (${SAMPLE_EVENT_TYPES.map(({ template }) => template)}::text[])[kind] AS template
    ) t`);
  await db.query(sql`ANALYZE sample_events`);
}

/**
 * Makes the table `sample_deliveries`, oldest first. The first `failures` attempts of each fail with `cause`: one for
 * a transient failure, or all those that fall in an outage.
 */
export async function simulateDeliveries(db: Sql, tenants: StoredTenant[], now: number) {
  const routes = tenants.flatMap((tenant) =>
    tenant.endpoints.map(({ id, url, eventTypes, responseMs, transientFailures }) => ({
      endpoint_id: id,
      tenant_id: tenant.id,
      url,
      patterns: eventTypes.map((pattern) => pattern.replace("*", "%")),
      response_ms: responseMs,
      transient_share: transientFailures.share,
      transient_cause: transientFailures.cause,
    })),
  );
  const outages = tenants
    .flatMap(({ endpoints }) => endpoints)
    .flatMap(({ id, outages }) =>
      outages.map(({ cause, fromHoursAgo, toHoursAgo }) => ({
        endpoint_id: id,
        cause,
        since: now - fromHoursAgo * HOUR_MS,
        until: toHoursAgo === undefined ? Number.MAX_SAFE_INTEGER : now - toHoursAgo * HOUR_MS,
      })),
    );
  const dueBefore = (timeMs: Statement) => sql`width_bucket(${timeMs} - at, ${ATTEMPT_OFFSETS})`;
  await db.query(sql`
    CREATE UNLOGGED TABLE sample_deliveries AS
    SELECT ${uuidAt(sql`at`)} AS id, d.*, attempts, (CASE
      WHEN attempts > failures THEN 'delivered'
      WHEN attempts = ${offsets.length}::int OR cause = 'endpoint_disabled' THEN 'dead_lettered'
      ELSE 'pending'
    END)::delivery_status AS status
    FROM (
      SELECT e.id AS event_id, e.tenant_id, e.type, length(e.data) AS size_bytes, at, r.endpoint_id, url,
        response_ms * exp(random() + random() + random() - 1.5) AS duration_ms, coalesce(o.cause, transient_cause) AS cause,
        CASE WHEN o.cause IS NULL THEN (random() < transient_share)::int ELSE ${dueBefore(sql`o.until`)} END AS failures
      FROM sample_events e
      JOIN json_to_recordset(${JSON.stringify(routes)}::json) AS r(
        endpoint_id uuid, tenant_id int, url text, patterns text[], response_ms float8, transient_share float8, transient_cause text
      ) ON r.tenant_id = e.tenant_id AND e.type LIKE ANY(patterns)
      LEFT JOIN json_to_recordset(${JSON.stringify(outages)}::json) AS o(endpoint_id uuid, cause text, since float8, until float8)
        ON o.endpoint_id = r.endpoint_id AND at >= o.since AND at < o.until
      ORDER BY at
    ) d, LATERAL (
      SELECT CASE WHEN cause IN ('paused', 'endpoint_disabled') THEN 0
        ELSE greatest(1, least(failures + 1, ${dueBefore(sql`${now - MARGIN_MS}::float8`)})) END AS attempts
    ) a`);
}
