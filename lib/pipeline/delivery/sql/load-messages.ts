import { DAY_MS } from "@/lib/contract/durations";
import { uuidTime } from "@/lib/contract/ids";
import { messageOf, type EventToSend, type Message } from "@/lib/pipeline/delivery/request/message";
import { sql, type Sql } from "@/lib/platform/database/database";
import { idIsAmong } from "./fragments";

/**
 * Returns a message for each id, or undefined if the payload is erased. Deliveries of one event share its message.
 * Each day is read separately, or one replayed event would make every later partition be searched for every id.
 */
export async function loadMessages(db: Sql, eventIds: string[]): Promise<(Message | undefined)[]> {
  const days = new Map<number, string[]>();
  for (const id of new Set(eventIds)) {
    const day = Math.floor(uuidTime(id) / DAY_MS);
    if (!days.get(day)?.push(id)) days.set(day, [id]);
  }
  const messages = new Map<string, Message>();
  for (const ids of days.values()) {
    for (const event of await readEvents(db, ids)) messages.set(event.id, messageOf(event));
  }
  return eventIds.map((id) => messages.get(id));
}

/** A payload is valid UTF-8, and travels as text: as bytes it would be sent in hex, at twice the size. */
function readEvents(db: Sql, ids: string[]): Promise<EventToSend[]> {
  return db.query(sql`
    SELECT id, type, convert_from(data, 'UTF8') AS data, metadata, source, version, timestamp, traceparent, sequence::float8,
      idempotency_key AS "idempotencyKey", ordering_key AS "orderingKey", deliver_at AS "deliverAt"
    FROM events WHERE ${idIsAmong(ids)} AND data IS NOT NULL`);
}
