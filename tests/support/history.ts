import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { uuidOf } from "@/lib/contract/ids";

export const LONG_AGO = "2020-01-01T00:00:00Z";
export const ONE_ATTEMPT = { retry_policy: { schedule_ms: [] }, circuit_breaker: false };

/**
 * Writes `count` events, whose data counts from 1, each with a delivery to `endpoint` that has ended as `status`.
 * `key` and `sequence` are SQL on that count, `n`.
 */
export async function seedHistory(product, endpoint, options) {
  const {
    count,
    status = "dead_lettered",
    type = "order.created",
    cause = "http_500",
    key = "NULL",
    sequence = "NULL",
  } = options;
  const prefix = () =>
    `${(Date.now() - 1).toString(16).padStart(12, "0")}7000${randomBytes(4).toString("hex")}`;
  await product.sql(
    `WITH seeds AS (
       SELECT n, e.id AS endpoint_id, e.tenant_id,
         ($1 || lpad(to_hex(n), 8, '0'))::uuid AS event_id, ($2 || lpad(to_hex(n), 8, '0'))::uuid AS id
       FROM generate_series(1, $3::int) n, endpoints e WHERE e.id = $4
     ), published AS (
       INSERT INTO events (id, tenant_id, type, data, size_bytes, ordering_key, sequence)
       SELECT event_id, tenant_id, $5, n::text::bytea, length(n::text), ${key}, ${sequence} FROM seeds
     ), ended AS (
       INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type, status, ended_at)
       SELECT id, endpoint_id, event_id, tenant_id, $5, $6::delivery_status, now() FROM seeds
     )
     INSERT INTO dead_letters SELECT id, endpoint_id, tenant_id, false, $7, $5 FROM seeds WHERE $6 = 'dead_lettered'`,
    [prefix(), prefix(), count, uuidOf(endpoint.id), type, status, cause],
  );
}

/** Waits until a replay, a broadcast or a cancellation is done, and returns it. */
export async function waitForTask(product, { id }, timeout = 30_000) {
  const group = { rpl: "replays", brd: "broadcasts", cnl: "cancellations" }[id.split("_")[0]];
  const read = () => product.admin[group].get({ id });
  await expect.poll(async () => (await read()).status, { timeout }).toBe("done");
  return read();
}

export async function tenantClient(product, tenant) {
  const { key } = await product.admin.apiKeys.create({
    name: "Test",
    tenant: tenant.id,
    scopes: ["read", "manage"],
  });
  return product.clientFor(key);
}
