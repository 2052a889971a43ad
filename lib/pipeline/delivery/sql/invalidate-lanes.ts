import { sql, type Sql } from "@/lib/platform/database/database";

/**
 * Makes the owners of these lanes read their endpoints and queues again within a second. Call it in the transaction
 * of any change that affects sending, and pass what it returns to `Queues.wakeLanes` after the commit.
 *
 * `resetBreaker` makes an open circuit breaker half-open, for a change that may have fixed the receiver.
 */
export async function invalidateLanes(
  db: Sql,
  endpointIds: string[],
  { resetBreaker = false } = {},
): Promise<string[]> {
  const rows = await db.query<{ endpoint_id: string }>(sql`
    UPDATE lanes SET revision = revision + 1, mends = mends + ${Number(resetBreaker)}::int, wake_at = now()
    WHERE endpoint_id IN (
      SELECT endpoint_id FROM lanes WHERE endpoint_id = ANY(${endpointIds}::uuid[]) ORDER BY 1 FOR NO KEY UPDATE
    )
    RETURNING endpoint_id`);
  return rows.map((row) => row.endpoint_id);
}
