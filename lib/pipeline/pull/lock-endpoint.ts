import { MAY_BE_HELD } from "@/lib/pipeline/delivery/holds/match";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { LAST_SUSPENSION, type Suspension } from "@/lib/pipeline/delivery/sql/last-suspension";
import { sql, type Store } from "@/lib/platform/database/database";
import type { Endpoint } from "@/lib/platform/database/generated/client";

interface RelatedFields {
  tier: string;
  suspension: Suspension | null;
  mayBeHeld: boolean;
  holdReleasedAt: number | null;
}

export type LockedEndpoint = Endpoint & RelatedFields;

/** Serializes an endpoint's pulls, acknowledgments, expiries and updates, as a lane's single owner does for push. */
export async function lockEndpoint(transaction: Store, id: string): Promise<LockedEndpoint | null> {
  const [locked] = await transaction.query<RelatedFields>(sql`
    SELECT tier, ${LAST_SUSPENSION} AS suspension, ${MAY_BE_HELD} AS "mayBeHeld",
      (SELECT ${millisecondsOf(sql`hold_released_at`)} FROM lanes WHERE endpoint_id = e.id) AS "holdReleasedAt"
    FROM endpoints e JOIN tenants t ON t.id = e.tenant_id
    WHERE e.id = ${id}::uuid FOR NO KEY UPDATE OF e`);
  const endpoint = await transaction.prisma.endpoint.findUnique({ where: { id } });
  return endpoint && { ...endpoint, ...locked! };
}
