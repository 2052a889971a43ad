import { firstUuidAt } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { sql, type Sql } from "@/lib/infra/database/database";

const PAGE = 5000;

/**
 * Puts what is already pending under an endpoint's new ordering. Its holder parks again whatever must wait.
 *
 * It goes in pages, so that no statement outlasts its timeout, and newest first, so that the rows which the holder
 * is sending are locked last. What is published meanwhile follows at the end.
 */
export async function rechain(transaction: Sql, endpointId: string, ordering: DeliveryConfig["ordering"]) {
  const chain = {
    strict: sql`''`,
    key: sql`(SELECT ordering_key FROM events WHERE id = p.event_id)`,
    none: sql`NULL`,
  }[ordering];

  async function rechainBetween(from: string, before: string): Promise<void> {
    const [oldest] = await transaction.query<{ delivery_id: string }>(sql`
      WITH page AS (
        SELECT delivery_id FROM pending_deliveries
        WHERE endpoint_id = ${endpointId}::uuid AND delivery_id >= ${from}::uuid AND delivery_id < ${before}::uuid
        ORDER BY delivery_id DESC LIMIT ${PAGE}::int
      ), moved AS (
        UPDATE pending_deliveries p SET chain = ${chain}, parked = false
        WHERE delivery_id = ANY(ARRAY(SELECT delivery_id FROM page)) AND chain IS DISTINCT FROM ${chain}
      )
      SELECT delivery_id FROM page ORDER BY delivery_id DESC OFFSET ${PAGE - 1}::int`);
    if (oldest) await rechainBetween(from, oldest.delivery_id);
  }

  const recently = firstUuidAt(Date.now() - 5000);
  await rechainBetween(firstUuidAt(0), firstUuidAt(Infinity));
  await rechainBetween(recently, firstUuidAt(Infinity));
}
