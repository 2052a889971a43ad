import { randomBytes } from "node:crypto";
import { uuidOf } from "@/lib/contract/ids";

/**
 * Writes `tenants` tenants, each with a copy of the paused `endpoint`, and `count` pending deliveries that go to them in turn.
 * The events have the type `bad.event`, the tag `bad` and one ordering key for each tenant.
 */
export async function seedBacklog(product, endpoint, { tenants, count }) {
  const name = `many-${randomBytes(4).toString("hex")}-`;
  const prefix = () =>
    `${(Date.now() - 1).toString(16).padStart(12, "0")}7000${randomBytes(4).toString("hex")}`;
  await product.sql(
    `WITH model AS (SELECT * FROM endpoints WHERE id = $1), created AS (
       INSERT INTO tenants (external_id, name) SELECT $2 || n, 'Test' FROM generate_series(1, $3::int) n RETURNING id
     ), copied AS (
       INSERT INTO endpoints
       SELECT (jsonb_populate_record(NULL::endpoints, to_jsonb(model) || jsonb_build_object(
         'id', ($4 || lpad(to_hex(created.id), 8, '0'))::uuid, 'tenant_id', created.id
       ))).* FROM created, model RETURNING id, tenant_id
     ), with_lanes AS (
       INSERT INTO lanes (endpoint_id) SELECT id FROM copied
     ), seeds AS (
       SELECT n, e.id AS endpoint_id, e.tenant_id,
         ($5 || lpad(to_hex(n), 8, '0'))::uuid AS event_id, ($6 || lpad(to_hex(n), 8, '0'))::uuid AS id
       FROM generate_series(0, $7::int - 1) n
         JOIN (SELECT *, row_number() OVER () - 1 AS turn FROM copied) e ON turn = n % $3::int
     ), published AS (
       INSERT INTO events (id, tenant_id, type, data, size_bytes, tags, ordering_key, sequence)
       SELECT event_id, tenant_id, 'bad.event', '1', 1, '{bad}', 'k', n FROM seeds
     ), logged AS (
       INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type)
       SELECT id, endpoint_id, event_id, tenant_id, 'bad.event' FROM seeds
     )
     INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, chain, due_at)
     SELECT id, endpoint_id, event_id, tenant_id, 'bad.event', 1, 'k', now() FROM seeds ORDER BY n`,
    [uuidOf(endpoint.id), name, tenants, prefix(), prefix(), prefix(), count],
  );
}
