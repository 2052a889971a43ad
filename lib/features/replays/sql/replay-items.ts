import type { ReplayItem } from "@/lib/features/replays/replay-selection";
import { sql, type Sql } from "@/lib/platform/database/database";
import { groupBy } from "@/lib/features/common/group-by";

const BATCH_SIZE = 1000;

const COLUMNS = sql`
  source, source_id AS "sourceId", endpoint_id AS "endpointId", event_id AS "eventId",
  ordering_key AS "orderingKey", sequence::float8`;

export async function insertReplayItems(
  transaction: Sql,
  taskId: string,
  items: ReplayItem[],
): Promise<void> {
  await transaction.query(sql`
    INSERT INTO replay_items (task_id, source, source_id, endpoint_id, event_id, ordering_key, sequence)
    SELECT ${taskId}::uuid, * FROM json_to_recordset(${JSON.stringify(items)}::text::json) AS i(
      source text, "sourceId" uuid, "endpointId" uuid, "eventId" uuid, "orderingKey" text, sequence bigint
    )`);
}

/**
 * Removes and returns a replay's oldest items from `minEventId` on, with the lower bound for the next batch. Ids from
 * two processes can disagree with an ordering key's sequence, so an item with a key only reserves a position. That
 * position goes to the key's lowest remaining sequence number, whatever its id.
 */
export async function dequeueReplayItems(transaction: Sql, taskId: string, minEventId: string) {
  // A replay fills this table faster than its statistics update, and the planner would then sort it for every batch.
  await transaction.query(sql`SET LOCAL enable_sort = off`);
  const oldest = await transaction.query<ReplayItem>(sql`
    SELECT ${COLUMNS} FROM replay_items WHERE task_id = ${taskId}::uuid AND event_id >= ${minEventId}::uuid
    ORDER BY event_id, source_id LIMIT ${BATCH_SIZE}::int`);

  const countByKey = new Map<string, number>();
  for (const { orderingKey: key } of oldest) {
    if (key !== null) countByKey.set(key, (countByKey.get(key) ?? 0) + 1);
  }
  const lowest = await transaction.query<ReplayItem>(sql`
    SELECT i.* FROM unnest(${[...countByKey.keys()]}::text[], ${[...countByKey.values()]}::int[]) AS k(key, count),
    LATERAL (
      SELECT ${COLUMNS} FROM replay_items r WHERE ordering_key = k.key AND task_id = ${taskId}::uuid
      ORDER BY r.sequence LIMIT k.count
    ) i`);
  await transaction.query(sql`SET LOCAL enable_sort = DEFAULT`);

  lowest.sort((a, b) => b.sequence! - a.sequence!);
  const itemsByKey = groupBy(lowest, ({ orderingKey }) => orderingKey);
  const items = oldest.map((item) =>
    item.orderingKey === null ? item : itemsByKey.get(item.orderingKey)!.pop()!,
  );

  await transaction.query(sql`
    DELETE FROM replay_items WHERE ctid = ANY(ARRAY(
      SELECT (
        SELECT ctid FROM replay_items WHERE task_id = ${taskId}::uuid AND event_id = i.event AND source_id = i.source
      )
      FROM unnest(${items.map(({ eventId }) => eventId)}::uuid[], ${items.map(({ sourceId }) => sourceId)}::uuid[])
        AS i(event, source)
    ))`);
  return { items, nextMinEventId: oldest.length === BATCH_SIZE ? oldest[0]!.eventId : null };
}
