import { expect } from "vitest";
import { firstUuidAt, newUuid, uuidOf } from "@/lib/contract/ids";
import { rebuildRollups } from "@/lib/features/stats/rebuild-rollups";
import { ensurePartitions } from "@/lib/platform/database/partitions";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const ago = (ms) => new Date(Date.now() - ms).toISOString();

export const rollupsAggregated = (product) =>
  expect.poll(() => product.sql("SELECT FROM rollup_deltas")).toEqual([]);

const sqlOf = (product) => ({ query: ({ text, values }) => product.sql(text, values) });
export const rebuild = (product) => rebuildRollups(sqlOf(product));

/** Computed from the raw tables, independently of the product's rollups. */
async function rawStatistics(product, { tenant, endpoint_id, event_type }) {
  const chosen = `WITH chosen AS (
    SELECT d.* FROM deliveries d JOIN tenants t ON t.id = d.tenant_id
    WHERE external_id = coalesce($1, external_id) AND endpoint_id = coalesce($2, endpoint_id)
      AND event_type = coalesce($3, event_type)
  ), tried AS (SELECT a.* FROM attempts a JOIN chosen ON chosen.id = a.delivery_id)`;
  const ask = (select) =>
    product.sql(`${chosen} ${select}`, [tenant, endpoint_id && uuidOf(endpoint_id), event_type]);
  const count = (name, where) => `count(*) FILTER (WHERE ${where})::int AS ${name}`;
  const statuses = ["delivered", "pending", "dead_lettered", "cancelled"];
  const [[deliveries], [attempts], errors, [latency]] = await Promise.all([
    ask(`SELECT ${statuses.map((status) => count(status, `status = '${status}'`))} FROM chosen`),
    ask(
      `SELECT ${count("succeeded", "error_type IS NULL")}, ${count("failed", "error_type IS NOT NULL")} FROM tried`,
    ),
    ask(`SELECT replace(error_type, 'status', coalesce(http_status::text, '')) AS cause, count(*)::int
         FROM tried WHERE error_type IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1`),
    ask(`SELECT ${[50, 95, 99].map((p) => `percentile_disc(0.${p}) WITHIN GROUP (ORDER BY duration_ms) AS p${p}`)}
         FROM tried WHERE http_status IS NOT NULL OR error_type = 'timeout'`),
  ]);
  return { deliveries, attempts, errors, latency };
}

/** Compares the statistics of every grain with the raw rows. Nothing may be in flight. */
export async function expectEqualToRaw(product, filter, ranges = [HOUR, DAY, 90 * DAY]) {
  const { latency, ...exact } = await rawStatistics(product, filter);
  for (const range of ranges) {
    const read = () => product.admin.stats.get({ ...filter, since: ago(range) });
    // On a slow machine the query counts as slow, and its result is then cached briefly.
    await expect
      .poll(() =>
        read().then(({ totals: { deliveries, attempts }, errors }) => ({ deliveries, attempts, errors })),
      )
      .toEqual(exact);
    const { latency_ms } = (await read()).totals;
    if (latency.p50 === null) expect(latency_ms).toBeNull();
    for (const [name, ms] of Object.entries(latency_ms ?? {})) {
      expect(Math.abs(ms / Math.max(latency[name], 0.9) - 1), name).toBeLessThan(0.05);
    }
  }
  return exact;
}

const uuidAt = (timeMs) =>
  firstUuidAt(timeMs).slice(0, 14) + newUuid().slice(14, 24) + crypto.randomUUID().slice(24);

/**
 * Writes deliveries straight into the tables, each `{agoMs, type?, status?, attempts: [{afterMs?, ms, status | error}]}`.
 */
export async function writeHistory(product, endpoint, deliveries) {
  const now = Date.now();
  for (const day of new Set(deliveries.map(({ agoMs }) => Math.floor((now - agoMs) / DAY)))) {
    await ensurePartitions(sqlOf(product), day * DAY);
  }
  const rows = deliveries.map(({ agoMs, type = "order.created", status = "delivered", attempts = [] }) => ({
    id: uuidAt(now - agoMs),
    event_id: uuidAt(now - agoMs),
    type,
    status,
    attempts: attempts.map(({ afterMs = 0, ms, status, error }, index) => ({
      id: uuidAt(now - agoMs + afterMs),
      number: index + 1,
      ms,
      status,
      error: error ?? (status >= 300 ? "http_status" : null),
    })),
  }));
  await product.sql(
    `WITH seeds AS (
       SELECT s.*, e.id AS endpoint_id, e.tenant_id, e.url FROM endpoints e,
         jsonb_to_recordset($1) AS s(id uuid, event_id uuid, type text, status delivery_status, attempts jsonb)
       WHERE e.id = $2
     ), published AS (
       INSERT INTO events (id, tenant_id, type, data, size_bytes) SELECT event_id, tenant_id, type, '{}', 2 FROM seeds
     ), logged AS (
       INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type, status, attempt_count, ended_at)
       SELECT id, endpoint_id, event_id, tenant_id, type, status, jsonb_array_length(attempts), now() FROM seeds
     ), dead_lettered AS (
       INSERT INTO dead_letters (delivery_id, endpoint_id, tenant_id, event_type, cause)
       SELECT id, endpoint_id, tenant_id, type, 'http_503' FROM seeds WHERE status = 'dead_lettered'
     )
     INSERT INTO attempts
       (delivery_id, id, number, duration_ms, http_status, error_type, url, request_headers, timing, worker_name)
     SELECT seeds.id, a.id, number, ms, a.status, error, url, '{}', '{}', 'test'
     FROM seeds, jsonb_to_recordset(attempts) AS a(id uuid, number int, ms real, status int, error text)`,
    [JSON.stringify(rows), uuidOf(endpoint.id)],
  );
}
