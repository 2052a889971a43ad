import { uuidOf } from "@/lib/contract/ids";
import type { Selection } from "@/lib/contract/schemas/selection";
import { sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { allOf } from "@/lib/features/common/bounded-scan";
import { DEAD_LETTERS, deadLetterMatches, ownedBy } from "@/lib/features/selections/sql/matches";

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

/** `from` has the outstanding dead letters of the selection's tenant or endpoint, and `matches` filters its rows `s`. */
export async function outstandingDeadLetters(store: Store, actor: Actor, query: Selection) {
  const tenantId = await tenantIdFilter(store, actor, query.tenant);
  const owned = query.endpoint_id
    ? sql`endpoint_id = (
        SELECT id FROM endpoints WHERE ${allOf([sql`id = ${uuidOf(query.endpoint_id)}::uuid`, ownedBy({ tenantId })])}
      )`
    : ownedBy({ tenantId });
  return {
    from: sql`(SELECT * FROM ${DEAD_LETTERS} d WHERE ${allOf([owned, isOutstanding(tenantId)])})`,
    matches: deadLetterMatches({ tenantId, eventType: query.event_type, tag: query.tag, cause: query.cause }),
  };
}
