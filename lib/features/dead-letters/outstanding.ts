import { uuidOf } from "@/lib/contract/ids";
import { sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";

/**
 * Whether a row of `dead_letters` still needs someone to act. Deleted endpoints are looked up when reading, since a
 * request in flight can add a dead letter after the deletion. Pass the tenant where it is known, to limit that lookup.
 */
export const isOutstanding = (tenantId?: number): Statement => sql`(
  replayed = false AND dismissed_at IS NULL AND NOT erased AND endpoint_id NOT IN (
    SELECT id FROM endpoints deleted
    WHERE deleted_at IS NOT NULL AND ${tenantId === undefined ? sql`true` : sql`deleted.tenant_id = ${tenantId}::int`}
  )
)`;

/** A subquery for a tenant's or an endpoint's outstanding dead letters. */
export async function outstandingDeadLetters(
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
  return sql`(SELECT delivery_id AS id, cause FROM dead_letters WHERE ${owned} AND ${isOutstanding(tenantId)})`;
}
