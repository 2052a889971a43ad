import { sql, type Sql, type Statement } from "@/lib/infra/database/database";
import { CLAIMED_ROW, claimedOf, type Claimed, type ClaimedRow } from "./claim";
import { IS_BLOCKED } from "./fragments";

export interface ProbeQuery {
  lane: string;
  held: number[];
  failedTypes: string[];
  /** Before the cooldown is over, only an untried delivery of another type will do. */
  cooled: boolean;
  /** How far back to look for another type. Null for all the way. */
  lookBackMs: number | null;
}

/**
 * Picks the delivery that tells most about each receiver: an untried one of a type that has not failed, else the
 * newest untried one, else the one tried longest ago, even if its retry is not due.
 */
export async function findProbes(db: Sql, queries: ProbeQuery[]): Promise<(Claimed | undefined)[]> {
  const pick = (where: Statement, order: Statement) => sql`(
    SELECT ${CLAIMED_ROW} FROM (
      SELECT * FROM pending_deliveries p
      WHERE endpoint_id = q.lane AND parked = false AND position <> ALL(q.held) AND ${where} AND NOT ${IS_BLOCKED}
      ORDER BY ${order} LIMIT 1
    ) p)`;
  const untried = sql`is_retry = false AND due_at <= now()`;
  const otherType = sql`event_type <> ALL(q."failedTypes")
    AND due_at >= coalesce(now() - q."lookBackMs" * interval '1 ms', '-infinity')`;

  const rows = await db.query<{ probe: ClaimedRow | null }>(sql`
    SELECT coalesce(
      ${pick(sql`${untried} AND ${otherType}`, sql`due_at, position`)},
      CASE WHEN q.cooled THEN coalesce(
        ${pick(untried, sql`due_at DESC, position DESC`)},
        ${pick(sql`is_retry = true AND attempts = 0 AND due_at <= now()`, sql`due_at, position`)},
        ${pick(sql`is_retry = true AND attempts > 0`, sql`failed_at`)}
      ) END
    ) AS probe
    FROM json_to_recordset(${JSON.stringify(queries)}::json)
      AS q(lane uuid, held bigint[], "failedTypes" text[], cooled boolean, "lookBackMs" float8)
    LIMIT ${queries.length}::int`);
  return rows.map(({ probe }) => (probe ? claimedOf(probe) : undefined));
}
