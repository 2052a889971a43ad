import { uuidOf } from "@/lib/contract/ids";
import { sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";

/** A subquery for a tenant's or an endpoint's dead letters that have not been replayed. */
export async function unreplayedDeadLetters(
  store: Store,
  actor: Actor,
  query: { tenant?: string; endpoint_id?: string },
): Promise<Statement> {
  const { id: tenantId } = await resolveTenant(store, actor, query.tenant);
  const owned = query.endpoint_id
    ? sql`endpoint_id = (
        SELECT id FROM endpoints WHERE id = ${uuidOf(query.endpoint_id)}::uuid AND tenant_id = ${tenantId}::int
      )`
    : sql`tenant_id = ${tenantId}::int`;
  return sql`(SELECT delivery_id AS id, cause FROM dead_letters WHERE ${owned} AND replayed = false)`;
}
