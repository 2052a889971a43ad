import { messageOf, type EventToSend, type Message } from "@/lib/engine/webhook/message";
import { sql, type Sql } from "@/lib/infra/database/database";
import { uuids } from "./fragments";

/** One for each id, and undefined where the payload is gone. Deliveries of one event share its message. */
export async function loadMessages(db: Sql, eventIds: string[]): Promise<(Message | undefined)[]> {
  const rows = await db.query<EventToSend>(sql`
    SELECT id, type, data, metadata, source, version, timestamp, traceparent, sequence::float8,
      idempotency_key AS "idempotencyKey", ordering_key AS "orderingKey", deliver_at AS "deliverAt"
    FROM events WHERE id = ANY(${uuids(new Set(eventIds))}) AND data IS NOT NULL`);
  const messages = new Map(rows.map((event) => [event.id, messageOf(event)]));
  return eventIds.map((id) => messages.get(id));
}
