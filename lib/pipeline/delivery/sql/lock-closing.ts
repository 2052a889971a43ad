import { sql, type Sql } from "@/lib/platform/database/database";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";

/**
 * Taken by a transaction that dead-letters a disabled endpoint's deliveries, and by one that enables the endpoint for
 * a replay. Otherwise a dead letter could commit after the replay has looked for it.
 */
export async function lockClosing(transaction: Sql, endpointId: string): Promise<void> {
  await transaction.query(
    sql`SELECT pg_advisory_xact_lock(${advisoryLockKey("closing")}, hashtext(${endpointId}::text))::text`,
  );
}
