import { Worker, type Job } from "bullmq";
import { Redis } from "ioredis";
import pg from "pg";
import { BASELINE_CONCURRENCY } from "@/bench/senders/sender";
import { publicId } from "@/lib/contract/ids";
import { sendAttempt, type Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import { createEndpointClient, type EndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import { messageOf, type EventToSend } from "@/lib/pipeline/delivery/request/message";
import { runProcess } from "@/lib/platform/process/lifecycle";
import { QUEUE, type DeliveryJob } from "./jobs";

/** Enough for commits to share a flush of the write-ahead log. */
const CONNECTIONS = 20;

const LOAD_EVENT = `
  SELECT id, type, convert_from(data, 'UTF8') AS data, metadata, source, version, timestamp, traceparent, sequence::float8,
    idempotency_key AS "idempotencyKey", ordering_key AS "orderingKey",
    (SELECT updated_at::text FROM endpoints WHERE id = $2) AS "endpointVersion"
  FROM events WHERE id = $1`;

const LOAD_ENDPOINT = `SELECT id, tenant_id AS "tenantId", url, config, secrets FROM endpoints WHERE id = $1`;

const RECORD = `
  WITH ended AS (
    UPDATE deliveries SET status = $14, attempt_count = $3, ended_at = now() WHERE id = $1
  )
  INSERT INTO attempts (delivery_id, id, number, duration_ms, url, request_headers, timing, http_status,
    response_headers, response_body, error_type, error, worker_name)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`;

function columnsOf({
  deliveryId,
  id,
  number,
  durationMs,
  url,
  ownHeaders,
  timing,
  response,
  failure,
}: Attempt) {
  const outcome = [response?.status, response?.headers, response?.body, failure?.type, failure?.message];
  return [deliveryId, id, number, durationMs, url, ownHeaders, timing, ...outcome];
}

await runProcess("worker", async (runtime) => {
  const { settings, log, processName } = runtime;
  const pool = new pg.Pool({
    connectionString: settings.databaseUrl,
    max: CONNECTIONS,
    idleTimeoutMillis: 0,
  });
  const prepared = async <Row>(name: string, text: string, values: unknown[]) =>
    (await pool.query({ name, text, values })).rows[0] as Row;

  /** An endpoint is read, and its secrets are decrypted, only when it has changed. */
  const endpointClients = new Map<string, { version: string; client: EndpointClient }>();
  async function clientFor(id: string, version: string): Promise<EndpointClient> {
    const known = endpointClients.get(id);
    if (known?.version === version) return known.client;
    const client = createEndpointClient(runtime, await prepared("endpoint", LOAD_ENDPOINT, [id]));
    endpointClients.set(id, { version, client });
    return client;
  }

  async function deliver({ data: { deliveryId, eventId, endpointId } }: Job<DeliveryJob>): Promise<void> {
    type Row = EventToSend & { endpointVersion: string };
    const event = await prepared<Row>("event", LOAD_EVENT, [eventId, endpointId]);
    const client = await clientFor(endpointId, event.endpointVersion);
    const attempt = await sendAttempt(client, messageOf(event), deliveryId, 1);
    const status = attempt.failure ? "dead_lettered" : "delivered";
    const ids = {
      delivery_id: publicId("dlv", deliveryId),
      event_id: publicId("evt", eventId),
      endpoint_id: publicId("ep", endpointId),
    };
    log.info(
      { ...ids, http_status: attempt.response?.status, duration_ms: attempt.durationMs, status },
      "attempt",
    );
    await prepared("record", RECORD, [...columnsOf(attempt), processName, status]);
  }

  const worker = new Worker(QUEUE, deliver, {
    connection: new Redis(settings.redisUrl, { maxRetriesPerRequest: null }),
    concurrency: BASELINE_CONCURRENCY,
    removeOnComplete: { count: 0 },
  });
  worker.on("failed", (_job, error) => console.error(error));
  await worker.waitUntilReady();
  return { port: undefined, drain: () => worker.close() };
});
