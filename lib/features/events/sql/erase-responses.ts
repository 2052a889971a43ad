import { sql, type Sql, type Statement } from "@/lib/platform/database/database";

/** Deletes the idempotency records that contain payloads of the endpoints or events in `ids`. A retried request then runs again. */
export const deleteIdempotencyRecords = (ids: Statement) =>
  sql`DELETE FROM kept_replies WHERE quotes = ANY(ARRAY(${ids}))`;

/** Removes possible copies of the payloads: receivers' responses, idempotency records, and transformation results and errors. */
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
