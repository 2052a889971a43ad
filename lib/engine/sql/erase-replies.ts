import { sql, type Sql } from "@/lib/infra/database/database";

/** Removes what may quote these events' payloads: receivers' replies, and transformations' results and errors. */
export async function eraseReplies(db: Sql, eventIds: string[]): Promise<void> {
  await db.query(sql`
    UPDATE attempts SET response_body = NULL, response_headers = NULL, request_body = NULL,
      error = CASE WHEN error_type = 'transformation_error' THEN 'The transformation failed.' ELSE error END
    WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ANY(${eventIds}::uuid[])))
      AND (response_body IS NOT NULL OR response_headers IS NOT NULL OR request_body IS NOT NULL OR error_type = 'transformation_error')`);
  await db.query(sql`
    UPDATE pull_leases SET handed = handed - 'body'
    WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ANY(${eventIds}::uuid[])))`);
}
