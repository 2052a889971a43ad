import { sql, type Store } from "@/lib/platform/database/database";
import type { Endpoint } from "@/lib/platform/database/generated/client";

/** Serializes an endpoint's pulls, acknowledgments, expiries and updates, as a lane's single owner does for push. */
export async function lockEndpoint(
  transaction: Store,
  id: string,
): Promise<(Endpoint & { tier: string }) | null> {
  const [locked] = await transaction.query<{ tier: string }>(sql`
    SELECT (SELECT tier FROM tenants WHERE id = tenant_id) FROM endpoints WHERE id = ${id}::uuid FOR NO KEY UPDATE`);
  const endpoint = await transaction.prisma.endpoint.findUnique({ where: { id } });
  return endpoint && { ...endpoint, tier: locked!.tier };
}
