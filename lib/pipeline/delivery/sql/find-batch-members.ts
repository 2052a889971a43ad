import { IS_LEASED } from "@/lib/pipeline/pull/sql/pull-leases";
import { sql, type Sql } from "@/lib/platform/database/database";
import { CLAIMED_ROW, parseClaimedRow, type ClaimedDelivery, type ClaimedRow } from "./claim";

/**
 * Returns each unblocked delivery with up to `limit` later deliveries of its ordering group that can share its batch. A
 * later delivery that has failed does not wait for its own retry, because it was only ever sent behind the first.
 */
export async function findBatchMembers(
  db: Sql,
  lane: string,
  unblocked: ClaimedDelivery[],
  limit: number,
  claimed: number[],
): Promise<ClaimedDelivery[][]> {
  const groups = unblocked.map((first) => [first]);
  const growing = new Map(
    groups.filter(([first]) => first!.chain !== null).map((group) => [group[0]!.chain, group]),
  );
  if (growing.size === 0 || limit === 0) return groups;
  const rows = await db.query<{ row: ClaimedRow; ready: boolean }>(sql`
    SELECT ${CLAIMED_ROW} AS row,
      (attempts > 0 OR due_at <= now()) AND position <> ALL(${claimed}::bigint[]) AND NOT ${IS_LEASED} AS ready
    FROM unnest(
      ${[...growing.keys()]}::text[], ${[...growing.values()].map(([first]) => first!.position)}::bigint[]
    ) AS c(name, first_position), LATERAL (
      SELECT * FROM pending_deliveries WHERE endpoint_id = ${lane}::uuid AND chain = c.name AND position > c.first_position
      ORDER BY position LIMIT ${limit}::int
    ) p
    ORDER BY position`);
  for (const { row, ready } of rows) {
    const member = { ...parseClaimedRow(row), blocked: true };
    if (ready) growing.get(member.chain)?.push(member);
    else growing.delete(member.chain);
  }
  return groups;
}
