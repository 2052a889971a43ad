import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { sql, type Sql } from "@/lib/infra/database/database";

/** Puts what is already pending under an endpoint's new ordering. Its holder parks again whatever must wait. */
export async function rechain(transaction: Sql, endpointId: string, ordering: DeliveryConfig["ordering"]) {
  const chain = {
    strict: sql`''`,
    key: sql`(SELECT ordering_key FROM events WHERE id = p.event_id)`,
    none: sql`NULL`,
  }[ordering];
  await transaction.query(sql`
    UPDATE pending_deliveries p SET chain = ${chain}, parked = false WHERE endpoint_id = ${endpointId}::uuid`);
}
