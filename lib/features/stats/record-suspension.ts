import { sql, type Sql } from "@/lib/platform/database/database";

/**
 * Stores when a suspension starts or ends, so that the SLA report can tell which deliveries it held. Call it after the
 * tenant's status has changed. A suspension continues the previous one if that one's backlog has not been sent yet.
 */
export async function recordSuspension(transaction: Sql, tenantId: number): Promise<void> {
  await transaction.query(sql`
    UPDATE tenants t SET suspension_ended_at = CASE WHEN status = 'active' THEN now() END,
      suspended_at = CASE WHEN status = 'active' OR EXISTS (
        SELECT FROM endpoints e JOIN pending_deliveries p ON p.endpoint_id = e.id
        WHERE e.tenant_id = t.id AND NOT p.parked AND NOT p.is_retry AND p.due_at BETWEEN t.suspended_at AND t.suspension_ended_at
      ) THEN suspended_at ELSE now() END
    WHERE id = ${tenantId}::int`);
}
