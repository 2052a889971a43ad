import { createdAt } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/infra/database/database";
import { idRange } from "@/lib/services/paging";
import { newestIn } from "@/lib/services/scan";
import { service } from "@/lib/services/service";
import { unreplayed } from "./unreplayed";

const MOST_COUNTED = 100_000;

export const countCauses = service(operations.deadLetters.causes, async (query, { actor }, { db }) => {
  const newest = newestIn(
    { ...idRange(query), size: MOST_COUNTED + 1 },
    await unreplayed(db, actor, query),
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
    complete: groups.reduce((total, { count }) => total + count, 0) <= MOST_COUNTED,
  };
});
