import { notFound } from "@/lib/contract/errors";
import type { Database, Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { endpointAccessFilter } from "@/lib/features/endpoints/store";
import { tenantTransaction } from "@/lib/features/tenants/transaction";

/** A tenant's pulls and acks run serially, separately from its edits, so that they use at most one database connection. */
export async function findPullLane(db: Database, actor: Actor, id: string) {
  const select = { id: true, tenantId: true };
  const endpoint = await db.prisma.endpoint.findUnique({ where: endpointAccessFilter(actor, id), select });
  if (!endpoint || (actor.endpointId && actor.endpointId !== endpoint.id)) throw notFound("endpoint", id);
  const transaction = <Result>(work: (store: Store) => Promise<Result>) =>
    tenantTransaction(db, `pulls of ${endpoint.tenantId}`, work);
  return { lane: endpoint.id, serialDb: { transaction } };
}
