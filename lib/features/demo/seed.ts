import { DAY_MS } from "@/lib/contract/durations";
import { rebuildRollups } from "@/lib/features/stats/rebuild-rollups";
import { countStoredUsage } from "@/lib/features/usage/count-stored";
import { Database, sql, type Statement } from "@/lib/platform/database/database";
import { ensurePartitions } from "@/lib/platform/database/partitions";
import { Vault } from "@/lib/platform/crypto/vault";
import { version } from "@/package.json";
import { storeSampleTenants } from "./tenants";
import { SAMPLE_SOURCE } from "./event-types";
import { SAMPLE_ATTEMPT_RESULTS, TIMEOUT_MS } from "./attempt-results";
import { HISTORY_DAYS, type SamplePlan } from "./plan";
import { ATTEMPT_OFFSETS, simulateDeliveries, simulateEvents, uuidAt } from "./simulate";

const STATEMENT_TIMEOUT_MS = 20 * 60_000;

/** Fills a new, migrated database with tenants and a week of their history. No worker may be running. */
export async function seedSample(
  { databaseUrl, secret }: { databaseUrl: string; secret: string },
  plan: SamplePlan,
) {
  const db = new Database(databaseUrl, STATEMENT_TIMEOUT_MS);
  try {
    const now = Date.now();
    await ensurePartitions(db, now - (HISTORY_DAYS + 1) * DAY_MS, now);
    const tenants = await storeSampleTenants(db, new Vault(secret), plan.tenants, now);
    await simulateEvents(db, tenants, plan.events, now);
    await simulateDeliveries(db, tenants, now);
    await Promise.all(
      [EVENTS, DELIVERIES, ATTEMPTS, PENDING, DEAD_LETTERS].map((insert) => db.query(insert)),
    );
    await db.query(sql`DROP TABLE sample_events, sample_deliveries`);
    await db.query(sql`VACUUM ANALYZE`);
    await rebuildRollups(db);
    await countStoredUsage(db);
  } finally {
    await db.close();
  }
}

const timeOf = (timeMs: Statement) => sql`to_timestamp((${timeMs}) / 1000)`;
const dueAt = (attempt: Statement) => sql`(at + ${ATTEMPT_OFFSETS}[${attempt}])`;

const EVENTS = sql`
  INSERT INTO events (id, tenant_id, type, data, size_bytes, source, idempotency_key, tags)
  SELECT id, tenant_id, type, data, length(data), ${SAMPLE_SOURCE}::text, 'sample_' || n,
    ARRAY[${SAMPLE_SOURCE}::text, 'order_' || n]
  FROM sample_events`;

const DELIVERIES = sql`
  INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type, status, attempt_count, ended_at, failure_reason)
  SELECT id, endpoint_id, event_id, tenant_id, type, status, attempts,
    CASE WHEN status <> 'pending' THEN ${timeOf(sql`${dueAt(sql`greatest(attempts, 1)`)} + duration_ms`)} END,
    CASE WHEN status <> 'dead_lettered' THEN NULL WHEN attempts = 0 THEN cause ELSE 'retries_exhausted' END
  FROM sample_deliveries`;

const PENDING = sql`
  INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, attempts,
    retries_spent, is_retry, due_at, failed_at)
  SELECT id, endpoint_id, event_id, tenant_id, type, size_bytes, attempts, attempts, attempts > 0,
    ${timeOf(dueAt(sql`attempts + 1`))}, ${timeOf(dueAt(sql`attempts`))}
  FROM sample_deliveries WHERE status = 'pending'`;

const DEAD_LETTERS = sql`
  INSERT INTO dead_letters (delivery_id, endpoint_id, tenant_id, event_type, cause)
  SELECT id, endpoint_id, tenant_id, type, cause FROM sample_deliveries WHERE status = 'dead_lettered'`;

const results = Object.entries(SAMPLE_ATTEMPT_RESULTS).map(([result, { response, failure }]) => ({
  result,
  http_status: response?.status,
  headers: response?.headers,
  body: response?.body.toString(),
  error_type: failure?.type,
  error: failure?.message,
}));

const ATTEMPTS = sql`
  INSERT INTO attempts (delivery_id, id, number, duration_ms, url, request_headers, http_status, response_headers,
    response_body, timing, error_type, error, worker_name)
  SELECT a.id, ${uuidAt(dueAt(sql`number`))}, number,
    CASE WHEN error_type = 'timeout' THEN ${TIMEOUT_MS}::int WHEN http_status IS NULL THEN 2 ELSE duration_ms END, url,
    ${JSON.stringify({ "user-agent": `Hookhaul/${version}`, "webhook-signature": "v1,sample" })}::json,
    http_status, headers, convert_to(body, 'UTF8'),
    CASE WHEN http_status IS NULL THEN '{}' ELSE json_build_object('first_byte_ms', floor(duration_ms)) END,
    error_type, error, 'sample-history'
  FROM (SELECT *, generate_series(1, attempts) AS number FROM sample_deliveries) a
  JOIN json_to_recordset(${JSON.stringify(results)}::json)
    AS e(result text, http_status smallint, headers json, body text, error_type text, error text)
    ON result = CASE WHEN number > failures THEN 'ok' ELSE cause END`;
