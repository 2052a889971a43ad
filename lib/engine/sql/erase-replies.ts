import { sql, type Sql } from "@/lib/infra/database/database";

/** Removes what receivers answered to these events, since a reply may quote the payload. */
export async function eraseReplies(db: Sql, eventIds: string[]): Promise<void> {
  await db.query(sql`
    UPDATE attempts SET response_body = NULL, response_headers = NULL
    WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ANY(${eventIds}::uuid[])))
      AND (response_body IS NOT NULL OR response_headers IS NOT NULL)`);
}
