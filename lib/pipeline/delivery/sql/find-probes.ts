import { IS_LEASED } from "@/lib/pipeline/pull/sql/pull-leases";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { CLAIMED_ROW, parseClaimedRow, type ClaimedDelivery, type ClaimedRow } from "./claim";
import { IS_BLOCKED } from "./fragments";

export interface ProbeQuery {
  lane: string;
  claimed: number[];
  failedTypes: string[];
  /** While the breaker is still open, only an untried delivery of another event type may probe. */
  isHalfOpen: boolean;
  /** How far back to look for another type. Null for as far as the window goes. */
  lookBackMs: number | null;
}

/**
 * Picks the most informative probe for each lane, in this order: a delivery that was just replayed, an untried delivery
 * of a type that has not failed, any untried delivery, and the delivery tried longest ago, even if its retry is not
 * due. Each pick reads only a window of the queue, so its cost does not grow with the backlog.
 */
export async function findProbes(db: Sql, queries: ProbeQuery[]): Promise<(ClaimedDelivery | undefined)[]> {
  const window = (where: Statement, order: Statement) => sql`
    SELECT * FROM pending_deliveries WHERE endpoint_id = q.lane AND parked = false AND ${where}
    ORDER BY ${order} LIMIT 5000`;
  const pick = (rows: Statement, where = sql`true`, order = sql``) => sql`(
    SELECT ${CLAIMED_ROW} FROM (SELECT * FROM (${rows}) p WHERE ${where} ${order} LIMIT 200) p
    WHERE position <> ALL(q.claimed) AND NOT ${IS_BLOCKED} LIMIT 1)`;
  const [oldest, newest] = [sql`due_at, position`, sql`due_at DESC, position DESC`];
  const untried = sql`is_retry = false AND due_at <= now()`;
  const recent = sql`due_at >= coalesce(now() - q."lookBackMs" * interval '1 ms', '-infinity')`;

  const rows = await db.query<{ probe: ClaimedRow | null }>(sql`
    SELECT coalesce(
      CASE WHEN q."isHalfOpen" THEN ${pick(window(sql`is_retry = true AND due_at <= now()`, newest), sql`failed_at IS NULL`)} END,
      ${pick(window(sql`${untried} AND ${recent}`, newest), sql`event_type <> ALL(q."failedTypes")`, sql`ORDER BY position`)},
      CASE WHEN q."isHalfOpen" THEN coalesce(
        ${pick(window(untried, newest))},
        ${pick(window(untried, oldest))},
        ${pick(window(sql`is_retry = true`, oldest), sql`(failed_at IS NOT NULL OR due_at <= now()) AND NOT ${IS_LEASED}`, sql`ORDER BY failed_at`)}
      ) END
    ) AS probe
    FROM json_to_recordset(${JSON.stringify(queries)}::json)
      AS q(lane uuid, claimed bigint[], "failedTypes" text[], "isHalfOpen" boolean, "lookBackMs" float8)
    LIMIT ${queries.length}::int`);
  return rows.map(({ probe }) => (probe ? parseClaimedRow(probe) : undefined));
}
