import { IS_LEASED } from "@/lib/pipeline/pull/sql/pull-leases";
import { sql, type Sql } from "@/lib/platform/database/database";
import { CLAIMED_ROW, parseClaimedRow, type ClaimedDelivery, type ClaimedRow } from "./claim";

/**
 * Gives each head with up to `most` that follow it in its chain and can leave with it. One that has failed before
 * does not wait for a retry of its own, since it was only ever sent behind its head.
 */
export async function findBatchMembers(
  db: Sql,
  lane: string,
  heads: ClaimedDelivery[],
  most: number,
  held: number[],
): Promise<ClaimedDelivery[][]> {
  const runs = heads.map((head) => [head]);
  const open = new Map(runs.filter(([head]) => head!.chain !== null).map((run) => [run[0]!.chain, run]));
  if (open.size === 0 || most === 0) return runs;
  const rows = await db.query<{ row: ClaimedRow; ready: boolean }>(sql`
    SELECT ${CLAIMED_ROW} AS row,
      (attempts > 0 OR due_at <= now()) AND position <> ALL(${held}::bigint[]) AND NOT ${IS_LEASED} AS ready
    FROM unnest(
      ${[...open.keys()]}::text[], ${[...open.values()].map(([head]) => head!.position)}::bigint[]
    ) AS c(name, head), LATERAL (
      SELECT * FROM pending_deliveries WHERE endpoint_id = ${lane}::uuid AND chain = c.name AND position > c.head
      ORDER BY position LIMIT ${most}::int
    ) p
    ORDER BY position`);
  for (const { row, ready } of rows) {
    const follower = { ...parseClaimedRow(row), blocked: true };
    if (ready) open.get(follower.chain)?.push(follower);
    else open.delete(follower.chain);
  }
  return runs;
}
