import { sql, type Sql, type Statement } from "@/lib/platform/database/database";

/** Drops the API's kept replies that quote the endpoints or events which `ids` selects. A repeat then runs anew. */
export const deleteIdempotencyRecords = (ids: Statement) =>
  sql`DELETE FROM kept_replies WHERE quotes = ANY(ARRAY(${ids}))`;

/** Removes what may quote these events' payloads: receivers' and the API's replies, and transformations' results and errors. */
export async function eraseResponses(db: Sql, eventIds: string[]): Promise<void> {
  await db.query(sql`
    UPDATE attempts SET response_body = NULL, response_headers = NULL, request_body = NULL,
      error = CASE WHEN error_type = 'transformation_error' THEN 'The transformation failed.' ELSE error END
    WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ANY(${eventIds}::uuid[])))
      AND (response_body IS NOT NULL OR response_headers IS NOT NULL OR request_body IS NOT NULL OR error_type = 'transformation_error')`);
  await db.query(sql`
    UPDATE pull_leases SET handed = handed - 'body'
    WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ANY(${eventIds}::uuid[])))`);
  await db.query(
    deleteIdempotencyRecords(sql`
      SELECT unnest(${eventIds}::uuid[]) UNION SELECT endpoint_id FROM deliveries WHERE event_id = ANY(${eventIds}::uuid[])`),
  );
}
