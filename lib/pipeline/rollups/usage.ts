import { sql, type Statement } from "@/lib/platform/database/database";

/** The first day of the UTC month in which an id was made. */
export const monthOfId = (id: Statement) => sql`date_trunc('month',
  to_timestamp(('x' || left(replace(${id}::text, '-', ''), 12))::bit(48)::bigint / 1000) AT TIME ZONE 'UTC')::date`;

// These run inside the statement that stores what they count, so a crash can neither lose nor repeat a count.
// They only append, so that no publish waits for another's lock.

/** `events` has the columns `id`, `tenant_id`, `size_bytes` and `matched`, which is its number of deliveries. */
export const countEventUsage = (events: Statement) => sql`
  INSERT INTO usage_deltas (tenant_id, month, events, deliveries, payload_bytes)
  SELECT tenant_id, ${monthOfId(sql`id`)}, count(*), sum(matched), sum(size_bytes) FROM ${events} GROUP BY 1, 2`;

/** `deliveries` has the columns `id` and `tenant_id`. */
export const countDeliveryUsage = (deliveries: Statement) => sql`
  INSERT INTO usage_deltas (tenant_id, month, deliveries)
  SELECT tenant_id, ${monthOfId(sql`id`)}, count(*) FROM ${deliveries} GROUP BY 1, 2`;
