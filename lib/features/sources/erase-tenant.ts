import { sql, type Sql } from "@/lib/platform/database/database";
import { discardWhere } from "./rejected/store";
import { hashOf } from "./tenants";

export const eraseRejectedMessages = (db: Sql, tenant: string) =>
  discardWhere(db, sql`tenant = ${tenant}::text`);

/** Call in the transaction that deletes the tenant, so that a new tenant with its id inherits nothing. */
export async function eraseTenantFromSources(transaction: Sql, id: string): Promise<void> {
  await eraseRejectedMessages(transaction, id);
  await transaction.query(
    sql`INSERT INTO deleted_tenants VALUES (${hashOf(sql`${id}::text`)}) ON CONFLICT DO NOTHING`,
  );
}
