import { sql, type Sql } from "@/lib/platform/database/database";
import { NOW } from "@/lib/pipeline/delivery/sql/fragments";

/**
 * Makes a pending delivery due now, and refunds the retry that this skips. An open circuit breaker uses the delivery
 * as its next probe. A parked delivery stays parked. Returns false if the delivery has ended.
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
