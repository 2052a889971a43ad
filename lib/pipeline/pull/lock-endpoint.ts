import { LAST_SUSPENSION, type Suspension } from "@/lib/pipeline/delivery/sql/last-suspension";
import { sql, type Store } from "@/lib/platform/database/database";
import type { Endpoint } from "@/lib/platform/database/generated/client";

interface TenantFields {
  tier: string;
  suspension: Suspension | null;
}

export type LockedEndpoint = Endpoint & TenantFields;

/** Serializes an endpoint's pulls, acknowledgments, expiries and updates, as a lane's single owner does for push. */
export async function lockEndpoint(transaction: Store, id: string): Promise<LockedEndpoint | null> {
  const [locked] = await transaction.query<TenantFields>(sql`
    SELECT tier, ${LAST_SUSPENSION} AS suspension FROM endpoints e JOIN tenants t ON t.id = e.tenant_id
    WHERE e.id = ${id}::uuid FOR NO KEY UPDATE OF e`);
  const endpoint = await transaction.prisma.endpoint.findUnique({ where: { id } });
  return endpoint && { ...endpoint, ...locked! };
}
