import { sql, type Sql } from "@/lib/platform/database/database";
import { NOW } from "./fragments";

const PAGE = 2000;
/** On a low-traffic endpoint, an event that is always rejected looks like an outage that ends with every other event. */
const MAX_TIMES_EXPEDITED = 2;

/**
 * Makes a page of the retries that failed during an outage due now, and returns whether there may be more. Each
 * delivery is refunded the retry that this uses early, so that it still gets its whole schedule.
 */
export async function expediteRetries(
  db: Sql,
  lane: string,
  outage: { since: number; until: number },
): Promise<boolean> {
  const rows = await db.query(sql`
    UPDATE pending_deliveries SET due_at = ${NOW}, retries_spent = greatest(retries_spent - 1, 0), revivals = revivals + 1
    WHERE delivery_id = ANY(ARRAY(
      SELECT delivery_id FROM pending_deliveries
      WHERE endpoint_id = ${lane}::uuid AND parked = false AND is_retry = true AND due_at > now()
        AND revivals < ${MAX_TIMES_EXPEDITED}::int
        AND failed_at BETWEEN ${new Date(outage.since)}::timestamptz AND ${new Date(outage.until)}::timestamptz
      ORDER BY due_at, position LIMIT ${PAGE}::int
    ))
    RETURNING 1`);
  return rows.length === PAGE;
}
