import { createdAt } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/platform/database/database";
import { idRange } from "@/lib/features/common/paging";
import { rowsInWindow } from "@/lib/features/common/bounded-scan";
import { service } from "@/lib/features/common/service";
import { outstandingDeadLetters } from "./outstanding";

const MAX_COUNTED = 100_000;

type Group = { cause: string; scanned: number; count: number; oldest: string; newest: string };

export const countCauses = service(operations.deadLetters.causes, async (query, { actor }, { db }) => {
  const { from, matches } = await outstandingDeadLetters(db, actor, query);
  const newest = rowsInWindow({ ...idRange(query), size: MAX_COUNTED + 1 }, from, []);
  // Postgres has no min or max for a UUID.
  const id = sql`id::text COLLATE "C"`;
  const groups = await db.query<Group>(sql`
    SELECT cause, count(*)::int AS scanned, count(*) FILTER (WHERE matches)::int AS count,
      min(${id}) FILTER (WHERE matches) AS oldest, max(${id}) FILTER (WHERE matches) AS newest
    FROM (SELECT id, cause, ${matches} AS matches FROM (${newest}) s OFFSET 0) r
    GROUP BY cause ORDER BY count DESC, cause`);
  return {
    data: groups
      .filter(({ count }) => count > 0)
      .map(({ cause, count, oldest, newest }) => ({
        cause,
        count,
        oldest_at: createdAt(oldest),
        newest_at: createdAt(newest),
      })),
    complete: groups.reduce((total, { scanned }) => total + scanned, 0) <= MAX_COUNTED,
  };
});
