import { monthOfId, countDeliveryUsage, countEventUsage } from "@/lib/pipeline/rollups/usage";
import { sql, type Sql } from "@/lib/platform/database/database";

/** Counts history that was inserted directly into a new database. */
export async function countStoredUsage(db: Sql): Promise<void> {
  await db.query(countEventUsage(sql`(SELECT id, tenant_id, size_bytes, 0 AS matched FROM events) e`));
  await db.query(countDeliveryUsage(sql`deliveries`));
  await db.query(sql`
    INSERT INTO usage_deltas (tenant_id, month, attempts)
    SELECT d.tenant_id, ${monthOfId(sql`a.id`)}, count(*)
    FROM attempts a JOIN deliveries d ON d.id = a.delivery_id GROUP BY 1, 2`);
}
