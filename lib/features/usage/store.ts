import { usageMonths } from "@/lib/contract/schemas/usage";
import { sql, type Sql } from "@/lib/platform/database/database";

const BATCH_SIZE = 20_000;

/** Moves a batch of deltas into the monthly totals, in one statement. Returns whether more may be waiting. */
export async function aggregateUsage(db: Sql): Promise<boolean> {
  const [batch] = await db.query<{ size: number }>(sql`
    WITH moved AS (
      DELETE FROM usage_deltas WHERE id = ANY(ARRAY(
        SELECT id FROM usage_deltas ORDER BY id LIMIT ${BATCH_SIZE}::int FOR UPDATE SKIP LOCKED
      ))
      RETURNING *
    ), added AS (
      INSERT INTO monthly_usage AS u (month, tenant_id, events, deliveries, attempts, payload_bytes)
      SELECT month, tenant_id, sum(events), sum(deliveries), sum(attempts), sum(payload_bytes)
      FROM moved GROUP BY 1, 2 ORDER BY 1, 2
      ON CONFLICT (month, tenant_id) DO UPDATE SET
        events = u.events + excluded.events, deliveries = u.deliveries + excluded.deliveries,
        attempts = u.attempts + excluded.attempts, payload_bytes = u.payload_bytes + excluded.payload_bytes
    )
    SELECT count(*)::int AS size FROM moved`);
  return batch!.size === BATCH_SIZE;
}

export const isExpiredUsage = (now: number) => sql`month < ${`${usageMonths(now).at(-1)}-01`}::text::date`;

/** Keeps a deleted tenant's id for as long as its usage, so that its last month can still be billed. */
export async function keepUsageOfDeletedTenant(transaction: Sql, tenantId: number, externalId: string) {
  await transaction.query(sql`
    INSERT INTO usage_deleted_tenants (tenant_id, external_id, month)
    VALUES (${tenantId}::int, ${externalId}::text, date_trunc('month', now() AT TIME ZONE 'UTC'))`);
}
