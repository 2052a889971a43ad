import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { IN_DUE_INDEX, millisecondsOf } from "./fragments";

/** Walks the lane index one lane at a time, so that a large backlog costs no more than a small one. */
export const EVERY_LANE_WITH_DUE_WORK = sql`
  WITH RECURSIVE busy AS (
    (SELECT endpoint_id FROM pending_deliveries ORDER BY endpoint_id LIMIT 1)
    UNION ALL
    SELECT (SELECT endpoint_id FROM pending_deliveries WHERE endpoint_id > busy.endpoint_id ORDER BY endpoint_id LIMIT 1)
    FROM busy WHERE endpoint_id IS NOT NULL
  )
  SELECT endpoint_id FROM busy, unnest('{false,true}'::boolean[]) AS t(is_retry)
  WHERE (
    SELECT due_at FROM pending_deliveries p
    WHERE p.endpoint_id = busy.endpoint_id AND p.parked = false AND p.is_retry = t.is_retry
    ORDER BY due_at, position LIMIT 1
  ) <= now()`;

/**
 * The lanes that this lease owns or may acquire, and that have work: those whose wake-up time has come, and those with a
 * delivery that fell due after `sinceMs`. Without `sinceMs` it is a full pass, which skips lanes that have a wake-up time.
 */
export async function findDueLanes(
  db: Sql,
  leaseId: string,
  servesLane: Statement,
  sinceMs: number | undefined,
) {
  const candidates =
    sinceMs === undefined
      ? sql`endpoint_id = ANY(ARRAY(${EVERY_LANE_WITH_DUE_WORK})) AND wake_at IS NULL`
      : sql`endpoint_id = ANY(ARRAY(
          SELECT DISTINCT endpoint_id FROM pending_deliveries
          WHERE ${IN_DUE_INDEX} AND due_at > ${new Date(sinceMs)}::timestamptz AND due_at <= now()
        ))`;
  const available = sql`((lease_id IS NULL AND ${servesLane}) OR lease_id = ${leaseId}::uuid)`;
  const [row] = await db.query<{ now: number; lanes: string[] }>(sql`
    SELECT ${millisecondsOf(sql`now()`)} AS now, ARRAY(
      SELECT endpoint_id FROM lanes WHERE ${candidates} AND ${available}
      UNION
      SELECT endpoint_id FROM lanes WHERE wake_at <= now() AND ${available}
    )::text[] AS lanes`);
  return row!;
}
