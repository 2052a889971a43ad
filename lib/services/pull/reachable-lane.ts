import { notFound } from "@/lib/contract/errors";
import type { Database, Store } from "@/lib/infra/database/database";
import type { Actor } from "@/lib/services/access/actor";
import { reachableBy } from "@/lib/services/endpoints/record";
import { tenantTransaction } from "@/lib/services/tenants/transaction";

/** A tenant's pulls and acks stand in one line, apart from its edits, so that they hold one connection at most. */
export async function reachableLane(db: Database, actor: Actor, id: string) {
  const select = { id: true, tenantId: true };
  const endpoint = await db.prisma.endpoint.findUnique({ where: reachableBy(actor, id), select });
  if (!endpoint || (actor.endpointId && actor.endpointId !== endpoint.id)) throw notFound("endpoint", id);
  const transaction = <Result>(work: (store: Store) => Promise<Result>) =>
    tenantTransaction(db, `pulls of ${endpoint.tenantId}`, work);
  return { lane: endpoint.id, inLine: { transaction } };
}
