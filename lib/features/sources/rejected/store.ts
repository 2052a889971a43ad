import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { SourceMessage } from "@/lib/features/sources/kind";
import { countAccepted, Rejection, type MessageResult } from "@/lib/features/sources/messages/publish";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";

const DISCARD_BATCH_SIZE = 1000;

/** The column `rejected_messages.attributes`. */
export type Attributes = Pick<SourceMessage, "headers" | "orderingKey">;

/** The rejections among `results`, each with the item that it is about. */
export const rejectionsOf = <Item>(items: Item[], results: MessageResult[]) =>
  results.flatMap((result, index) => (result instanceof Rejection ? { ...result, item: items[index]! } : []));

/** Stores the rejected messages, and counts all. A redelivered message is stored and counted once. */
export async function recordResults(
  db: Sql,
  sourceId: string,
  messages: SourceMessage[],
  results: MessageResult[],
): Promise<void> {
  const rejections = rejectionsOf(messages, results);
  const rejected = rejections.map(({ item }) => item);
  await db.query(sql`
    WITH stored AS (
      INSERT INTO rejected_messages (source_id, id, message_id, tenant, reason, detail, body, size_bytes, attributes)
      SELECT ${sourceId}::uuid, * FROM unnest(
        ${rejected.map(() => newUuid())}::uuid[],
        ${rejected.map(({ id }) => id)}::text[],
        ${rejections.map(({ tenant }) => tenant)}::text[],
        ${rejections.map(({ reason }) => reason)}::text[],
        ${rejections.map(({ detail }) => detail)}::text[],
        ${rejected.map(({ body }) => body.subarray(0, LIMITS.rejectedMessageBytes))}::bytea[],
        ${rejected.map(({ body, sizeBytes }) => sizeBytes ?? body.length)}::int[],
        ${rejected.map(({ headers, orderingKey }) => JSON.stringify({ headers, orderingKey }))}::text[]
      ) AS given (id, message_id)
      WHERE NOT EXISTS (
        SELECT FROM discarded_messages d WHERE d.source_id = ${sourceId}::uuid AND d.message_id = given.message_id
      )
      ON CONFLICT (source_id, message_id) DO NOTHING
      RETURNING 1
    )
    UPDATE sources
    SET accepted = accepted + ${countAccepted(results)}::int, rejected = rejected + (SELECT count(*) FROM stored)
    WHERE id = ${sourceId}::uuid`);
}

/** Returns the count. Messages that are rejected meanwhile stay, since nobody has seen them. */
export async function deleteAllRejected(db: Sql, sourceId: string): Promise<number> {
  const [newest] = await db.query<{ id: string }>(sql`
    SELECT id FROM rejected_messages WHERE source_id = ${sourceId}::uuid ORDER BY id DESC LIMIT 1`);
  if (!newest) return 0;
  return discardWhere(db, sql`source_id = ${sourceId}::uuid AND id <= ${newest.id}::uuid`);
}

/** Deletes in batches, and returns the count. Each message's id is kept, so that a redelivery is not stored again. */
export async function discardWhere(db: Sql, condition: Statement): Promise<number> {
  for (let total = 0; ;) {
    const [batch] = await db.query<{ count: number }>(sql`
      WITH removed AS (
        DELETE FROM rejected_messages
        WHERE id = ANY(ARRAY(SELECT id FROM rejected_messages WHERE ${condition} LIMIT ${DISCARD_BATCH_SIZE}::int))
        RETURNING id, source_id, message_id
      ), kept AS (
        INSERT INTO discarded_messages (id, source_id, message_id) SELECT * FROM removed ON CONFLICT DO NOTHING
      )
      SELECT count(*)::int FROM removed`);
    if (batch!.count === 0) return total;
    total += batch!.count;
  }
}
