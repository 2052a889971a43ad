import { messageOf, type EventToSend, type Message } from "@/lib/engine/webhook/message";
import { sql, type Sql } from "@/lib/infra/database/database";
import { idIsAmong } from "./fragments";

/**
 * One for each id, and undefined where the payload is gone. Deliveries of one event share its message.
 * A payload is valid UTF-8, and travels as text: as bytes it would be sent in hex, at twice the size.
 */
export async function loadMessages(db: Sql, eventIds: string[]): Promise<(Message | undefined)[]> {
  const rows = await db.query<EventToSend>(sql`
    SELECT id, type, convert_from(data, 'UTF8') AS data, metadata, source, version, timestamp, traceparent, sequence::float8,
      idempotency_key AS "idempotencyKey", ordering_key AS "orderingKey", deliver_at AS "deliverAt"
    FROM events WHERE ${idIsAmong([...new Set(eventIds)])} AND data IS NOT NULL`);
  const messages = new Map(rows.map((event) => [event.id, messageOf(event)]));
  return eventIds.map((id) => messages.get(id));
}
