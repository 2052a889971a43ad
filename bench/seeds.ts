import { version } from "@/package.json";
import type { Hookhaul } from "@/tests/harness";
import { orders } from "./load/payloads";
import { EVENT_TYPE } from "./load/traffic";

export type Seed = (sql: Hookhaul["sql"]) => Promise<void>;

const FAN_OUT = 5;
/** Seeded rows share the partitions that the phase writes to, which is the worst case for the indexes. */
const SPAN_MS = 40_000;

/** Rows for `count` deliveries, `FAN_OUT` to an event, assigned to the endpoints round-robin. */
function rowsFor(count: number) {
  const from = Date.now() - SPAN_MS;
  const idOf = (kind: number, n: string) =>
    `encode(int8send((${from} + ${n} * ${SPAN_MS} / ${count} << 16) + ${0x7000 + kind}) || int8send(${n}), 'hex')::uuid`;
  return `(
    SELECT n, ${idOf(1, "n")} AS id, ${idOf(0, `(n - n % ${FAN_OUT})`)} AS event_id,
      ids[slot] AS endpoint_id, owners[slot] AS tenant_id, paused[slot] AS paused, urls[slot] AS url
    FROM (
      SELECT array_agg(id) AS ids, array_agg(tenant_id) AS owners, array_agg(paused) AS paused, array_agg(url) AS urls
      FROM (SELECT * FROM endpoints ORDER BY id) e
    ) e, LATERAL (
      SELECT n, (n % cardinality(ids))::int + 1 AS slot FROM (SELECT generate_series(0::bigint, ${count - 1}) AS n) s
    ) s
  ) seeded`;
}

/** Fills the tables in parallel, and then vacuums as autovacuum would have by now. */
async function fill(sql: Hookhaul["sql"], rows: string, statements: string[]): Promise<void> {
  const events = `
    INSERT INTO events (id, tenant_id, type, data, size_bytes)
    SELECT event_id, tenant_id, '${EVENT_TYPE}', $1, length($1::bytea) FROM ${rows} WHERE n % ${FAN_OUT} = 0`;
  await Promise.all([sql(events, orders(1, 1024)), ...statements.map((statement) => sql(statement))]);
  await sql("VACUUM ANALYZE");
}

const attemptsOf = (rows: string, status: number) => `
  INSERT INTO attempts (delivery_id, id, number, duration_ms, http_status, url, request_headers, response_headers,
    response_body, timing, worker_name)
  SELECT id, id, 1, 2.5, ${status}, url, '{"user-agent":"Hookhaul/${version}","webhook-signature":"v1,${"A".repeat(43)}="}',
    '{"content-type":"text/plain","content-length":"2"}', 'ok', '{"first_byte_ms":2.4}', 'seed'
  FROM ${rows}`;

/** Deliveries that succeeded at the first attempt. */
export const history =
  (count: number): Seed =>
  (sql) => {
    const rows = rowsFor(count);
    return fill(sql, rows, [
      `INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type, status, attempt_count, ended_at)
       SELECT id, endpoint_id, event_id, tenant_id, '${EVENT_TYPE}', 'delivered', 1, now() FROM ${rows}`,
      attemptsOf(rows, 200),
    ]);
  };

/** Overdue where the endpoint is paused. Elsewhere, in the lanes that are measured, retries that are hours away. */
export const backlog =
  (count: number): Seed =>
  (sql) => {
    const rows = rowsFor(count);
    return fill(sql, rows, [
      `INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type, attempt_count)
       SELECT id, endpoint_id, event_id, tenant_id, '${EVENT_TYPE}', (NOT paused)::int FROM ${rows}`,
      `INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes,
         is_retry, attempts, retries_spent, due_at)
       SELECT id, endpoint_id, event_id, tenant_id, '${EVENT_TYPE}', 1024, NOT paused, (NOT paused)::int,
         (NOT paused)::int, now() + CASE WHEN paused THEN interval '-2 h' ELSE interval '2 h' END + n * interval '1 ms'
       FROM ${rows}`,
      attemptsOf(`${rows} WHERE NOT paused`, 503),
    ]);
  };
