import { sql, type Sql } from "@/lib/platform/database/database";
import { NOW } from "@/lib/pipeline/delivery/sql/fragments";

/**
 * Makes a pending delivery due now, as a replay that an open circuit probes with first, and gives back the retry that
 * this takes out of its schedule. A parked one stays parked. False if the delivery has ended.
 */
export async function retryNow(transaction: Sql, deliveryId: string): Promise<boolean> {
  const rows = await transaction.query(sql`
    UPDATE pending_deliveries SET
      due_at = ${NOW}, is_retry = true, failed_at = NULL,
      retries_spent = greatest(retries_spent - (due_at > now())::int, 0)
    WHERE delivery_id = ${deliveryId}::uuid
    RETURNING delivery_id`);
  return rows.length > 0;
}
