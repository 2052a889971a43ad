import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { MAX_SORTED_ROWS, subqueryIfSmall } from "@/lib/features/common/bounded-scan";
import { ownedBy, type Owner } from "./matches";

const ALL = sql`SELECT delivery_id AS id, endpoint_id, tenant_id, event_id, event_type FROM pending_deliveries`;

/** A subquery that has at least the owner's pending deliveries, and is quick to read in id order. */
export async function pendingDeliveriesOf(db: Sql, owner: Owner): Promise<Statement> {
  const lanes = owner.endpointId ? sql`id = ${owner.endpointId}::uuid` : ownedBy(owner);
  // An index by tenant would slow every publish, so a tenant's rows are found through its lanes.
  const backlog =
    lanes &&
    sql`SELECT p.* FROM (SELECT id FROM endpoints WHERE ${lanes}) e, LATERAL (
          ${ALL} WHERE endpoint_id = e.id ORDER BY parked, is_retry, due_at LIMIT ${MAX_SORTED_ROWS}::int
        ) p`;
  return (backlog && (await subqueryIfSmall(db, backlog))) || sql`(${ALL})`;
}
