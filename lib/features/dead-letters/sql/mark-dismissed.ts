import { sql, type Sql, type Statement } from "@/lib/platform/database/database";

/** Dismisses the rows of `dead_letters` that meet a condition. Returns how many were not yet dismissed or replayed. */
export async function markDismissed(transaction: Sql, condition: Statement): Promise<number> {
  const [marked] = await transaction.query<{ count: number }>(sql`
    WITH marked AS (
      UPDATE dead_letters SET dismissed_at = now()
      WHERE ${condition} AND NOT replayed AND dismissed_at IS NULL RETURNING true
    )
    SELECT count(*)::int FROM marked`);
  return marked!.count;
}
