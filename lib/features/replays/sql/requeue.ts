import { newUuid } from "@/lib/contract/ids";
import { countDeliveryUsage } from "@/lib/pipeline/rollups/usage";
import { sql, type Sql } from "@/lib/platform/database/database";

export interface Resend {
  tenantId: number;
  endpointId: string;
  eventId: string;
  eventType: string;
  sizeBytes: number;
  chain: string | null;
  /** Null for a backfill. */
  replayOf: string | null;
  /** Keeps a scheduled event from being sent early. */
  notBefore?: Date | null;
}

/**
 * Queues new deliveries of stored events in the given order, marks the originals as replayed, and returns the new ids.
 * The caller must hold a share lock on each event, so that no payload is erased concurrently.
 */
export async function requeue(transaction: Sql, resends: Resend[], note: string | null): Promise<string[]> {
  const ids = resends.map(() => newUuid());
  const originals = resends.map(({ replayOf }) => replayOf);
  await transaction.query(sql`
    WITH incoming AS (
      SELECT * FROM unnest(
        ${ids}::uuid[],
        ${resends.map(({ tenantId }) => tenantId)}::int[],
        ${resends.map(({ endpointId }) => endpointId)}::uuid[],
        ${resends.map(({ eventId }) => eventId)}::uuid[],
        ${resends.map(({ eventType }) => eventType)}::text[],
        ${resends.map(({ sizeBytes }) => sizeBytes)}::int[],
        ${resends.map(({ chain }) => chain)}::text[],
        ${resends.map(({ notBefore }) => notBefore?.toISOString() ?? null)}::timestamptz[],
        ${originals}::uuid[]
      ) WITH ORDINALITY AS r(id, tenant_id, endpoint_id, event_id, event_type, size_bytes, chain, not_before, replay_of, n)
    ), inserted AS (
      INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type, replay_of, note)
      SELECT id, endpoint_id, event_id, tenant_id, event_type, replay_of, ${note}::text FROM incoming
    ), counted AS (
      ${countDeliveryUsage(sql`incoming`)}
    ), linked AS (
      UPDATE deliveries d SET replayed_by = r.id FROM incoming r
      WHERE d.id = r.replay_of AND d.id = ANY(${originals}::uuid[])
    ), marked AS (
      UPDATE dead_letters SET replayed = true WHERE delivery_id = ANY(${originals}::uuid[]) AND NOT replayed
    )
    INSERT INTO pending_deliveries
      (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, chain, is_retry, due_at)
    SELECT id, endpoint_id, event_id, tenant_id, event_type, size_bytes, chain, true,
      greatest(date_trunc('milliseconds', statement_timestamp()), not_before)
    FROM incoming ORDER BY n`);
  return ids;
}
