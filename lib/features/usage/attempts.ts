import type { Tally } from "@/lib/pipeline/rollups/tally";
import { sql, type Sql } from "@/lib/platform/database/database";

interface MonthlyAttempts {
  tenant_id: number;
  /** The month's first day. */
  month: string;
  attempts: number;
}

export function attemptsByMonth(tallies: Tally[]): MonthlyAttempts[] {
  const totals = new Map<string, MonthlyAttempts>();
  for (const { tenantId, startMs, counts } of tallies) {
    const attempts = (counts.succeeded ?? 0) + (counts.failed ?? 0);
    if (attempts === 0) continue;
    const month = `${new Date(startMs).toISOString().slice(0, 7)}-01`;
    const key = `${tenantId} ${month}`;
    totals.set(key, { tenant_id: tenantId, month, attempts: attempts + (totals.get(key)?.attempts ?? 0) });
  }
  return [...totals.values()];
}

/** Call in the transaction that deletes the tallies from `rollup_deltas`, so that each attempt counts once. */
export async function countAttemptUsage(transaction: Sql, tallies: Tally[]): Promise<void> {
  await transaction.query(sql`
    INSERT INTO usage_deltas (tenant_id, month, attempts)
    SELECT * FROM json_to_recordset(${JSON.stringify(attemptsByMonth(tallies))}::json)
      AS t(tenant_id int, month date, attempts bigint)`);
}
