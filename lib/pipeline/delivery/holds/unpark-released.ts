import { NOW } from "@/lib/pipeline/delivery/sql/fragments";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";
import { holdOf } from "./match";

const PAGE = 2000;

/**
 * Unparks the deliveries of holds that no longer exist. The rows themselves are the only record of what is left to do,
 * so any worker continues after a crash, and a row that was being parked during the release is found too.
 */
export async function unparkReleased({ db, queues }: Runtime, isStopping: () => boolean): Promise<void> {
  for (const holdId of await findReleased(db)) {
    while (!isStopping()) {
      const { count, lanes } = await db.transaction((transaction) => unparkPage(transaction, holdId));
      queues.wakeLanes(lanes);
      if (count < PAGE) break;
    }
  }
}

/** Walks the index one hold at a time, so that the cost does not grow with the number of held deliveries. */
async function findReleased(db: Sql): Promise<string[]> {
  const rows = await db.query<{ id: string }>(sql`
    WITH RECURSIVE used AS (
      (SELECT hold_id FROM pending_deliveries WHERE hold_id IS NOT NULL ORDER BY hold_id LIMIT 1)
      UNION ALL
      SELECT (SELECT hold_id FROM pending_deliveries WHERE hold_id > used.hold_id ORDER BY hold_id LIMIT 1)
      FROM used WHERE hold_id IS NOT NULL
    )
    SELECT hold_id AS id FROM used WHERE hold_id IS NOT NULL AND NOT EXISTS (SELECT FROM holds WHERE id = used.hold_id)`);
  return rows.map(({ id }) => id);
}

/**
 * A delivery that another hold matches stays parked, for that hold. A first attempt falls due now, so that its time on
 * hold does not look like a backlog. Later claims park again whatever must wait for its ordering group.
 */
async function unparkPage(transaction: Sql, holdId: string) {
  const rows = await transaction.query<{ lane: string; parked: boolean }>(sql`
    UPDATE pending_deliveries p SET (hold_id, parked) = (SELECT id, id IS NOT NULL FROM (SELECT ${holdOf()} AS id) other),
      due_at = CASE WHEN attempts = 0 THEN greatest(due_at, ${NOW}) ELSE due_at END
    WHERE delivery_id = ANY(ARRAY(
      SELECT delivery_id FROM pending_deliveries WHERE hold_id = ${holdId}::uuid
      ORDER BY endpoint_id, position LIMIT ${PAGE}::int FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING endpoint_id AS lane, parked`);
  const released = new Set(rows.filter(({ parked }) => !parked).map(({ lane }) => lane));
  const lanes = await invalidateLanes(transaction, [...released]);
  await transaction.query(
    sql`UPDATE lanes SET hold_released_at = now() WHERE endpoint_id = ANY(${lanes}::uuid[])`,
  );
  return { count: rows.length, lanes };
}
