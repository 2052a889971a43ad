import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { deleteBatch } from "@/lib/features/retention/maintenance-job";
import type { SourceMessage } from "@/lib/features/sources/kind";
import { Rejection, type MessageResult } from "@/lib/features/sources/messages/publish";
import { sql, type Sql } from "@/lib/platform/database/database";

/** The column `rejected_messages.attributes`. */
export type Attributes = Pick<SourceMessage, "headers" | "orderingKey">;

/** The rejections among `results`, each with the item that it is about. */
export const rejectionsOf = <Item>(items: Item[], results: MessageResult[]) =>
  results.flatMap((result, index) => (result instanceof Rejection ? { ...result, item: items[index]! } : []));

/** A redelivered message is stored and counted once. */
export async function storeRejected(
  db: Sql,
  sourceId: string,
  messages: SourceMessage[],
  results: MessageResult[],
): Promise<void> {
  const rejections = rejectionsOf(messages, results);
  if (rejections.length === 0) return;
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
      )
      ON CONFLICT (source_id, message_id) DO NOTHING
      RETURNING 1
    )
    UPDATE sources SET rejected = rejected + (SELECT count(*) FROM stored) WHERE id = ${sourceId}::uuid`);
}

/** Returns the count. Messages that are rejected meanwhile stay, since nobody has seen them. */
export async function deleteAllRejected(db: Sql, sourceId: string): Promise<number> {
  const [newest] = await db.query<{ id: string }>(sql`
    SELECT id FROM rejected_messages WHERE source_id = ${sourceId}::uuid ORDER BY id DESC LIMIT 1`);
  if (!newest) return 0;
  const condition = sql`source_id = ${sourceId}::uuid AND id <= ${newest.id}::uuid`;
  for (let total = 0; ;) {
    const count = await deleteBatch(db, "rejected_messages", condition);
    if (count === 0) return total;
    total += count;
  }
}
