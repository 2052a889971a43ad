import { createdAt } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/platform/database/database";
import { idRange } from "@/lib/features/common/paging";
import { rowsInWindow } from "@/lib/features/common/bounded-scan";
import { service } from "@/lib/features/common/service";
import { outstandingDeadLetters } from "./outstanding";

const MAX_COUNTED = 100_000;

export const countCauses = service(operations.deadLetters.causes, async (query, { actor }, { db }) => {
  const { from, matches } = await outstandingDeadLetters(db, actor, query);
  const newest = rowsInWindow(
    { ...idRange(query), size: MAX_COUNTED + 1 },
    sql`(SELECT * FROM ${from} s WHERE ${matches})`,
    [],
  );
  // Postgres has no min or max for a UUID.
  const id = sql`id::text COLLATE "C"`;
  const groups = await db.query<{ cause: string; count: number; oldest: string; newest: string }>(sql`
    SELECT cause, count(*)::int, min(${id}) AS oldest, max(${id}) AS newest FROM (${newest}) r
    GROUP BY cause ORDER BY count DESC, cause`);
  return {
    data: groups.map(({ oldest, newest, ...group }) => ({
      ...group,
      oldest_at: createdAt(oldest),
      newest_at: createdAt(newest),
    })),
    complete: groups.reduce((total, { count }) => total + count, 0) <= MAX_COUNTED,
  };
});
