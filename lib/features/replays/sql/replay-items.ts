import type { ReplayItem } from "@/lib/features/replays/replay-selection";
import { sql, type Sql } from "@/lib/platform/database/database";

const PAGE = 1000;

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
 * Removes and gives a replay's oldest items, none of which is older than the event `floor`, and the next floor.
 *
 * Ids from two processes can disagree with a key's sequence. So an old item with a key only stands for a turn, which
 * goes to the lowest sequence that its key has left, however late that one's id.
 */
export async function dequeueReplayItems(transaction: Sql, taskId: string, floor: string) {
  // A replay fills this table faster than its statistics follow, and the planner would then sort it for every page.
  await transaction.query(sql`SET LOCAL enable_sort = off`);
  const turns = await transaction.query<ReplayItem>(sql`
    SELECT ${COLUMNS} FROM replay_items WHERE task_id = ${taskId}::uuid AND event_id >= ${floor}::uuid
    ORDER BY event_id, source_id LIMIT ${PAGE}::int`);

  const turnsByKey = new Map<string, number>();
  for (const { orderingKey: key } of turns) {
    if (key !== null) turnsByKey.set(key, (turnsByKey.get(key) ?? 0) + 1);
  }
  const lowest = await transaction.query<ReplayItem>(sql`
    SELECT i.* FROM unnest(${[...turnsByKey.keys()]}::text[], ${[...turnsByKey.values()]}::int[]) AS k(key, turns),
    LATERAL (
      SELECT ${COLUMNS} FROM replay_items r WHERE ordering_key = k.key AND task_id = ${taskId}::uuid
      ORDER BY r.sequence LIMIT k.turns
    ) i`);
  await transaction.query(sql`SET LOCAL enable_sort = DEFAULT`);

  const lines = new Map([...turnsByKey.keys()].map((key) => [key, [] as ReplayItem[]]));
  for (const item of lowest.sort((a, b) => b.sequence! - a.sequence!))
    lines.get(item.orderingKey!)!.push(item);
  const items = turns.map((turn) => (turn.orderingKey === null ? turn : lines.get(turn.orderingKey)!.pop()!));

  await transaction.query(sql`
    DELETE FROM replay_items WHERE ctid = ANY(ARRAY(
      SELECT (
        SELECT ctid FROM replay_items WHERE task_id = ${taskId}::uuid AND event_id = i.event AND source_id = i.source
      )
      FROM unnest(${items.map(({ eventId }) => eventId)}::uuid[], ${items.map(({ sourceId }) => sourceId)}::uuid[])
        AS i(event, source)
    ))`);
  return { items, nextFloor: turns.length === PAGE ? turns[0]!.eventId : null };
}
