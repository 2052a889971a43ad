import { operations } from "@/lib/contract/operations";
import { findEndpoint } from "@/lib/features/endpoints/store";
import { presentPage, idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { presentSubscription } from "./store";

export const listSubscriptions = service(operations.subscriptions.list, async (query, { actor }, { db }) => {
  const endpoint = await findEndpoint(db, actor, query.id);
  const where = { endpointId: endpoint.id, id: idRange(query) };
  const found = await db.prisma.subscription.findMany({ where, ...newestFirst(query) });
  return presentPage(pageOf(found, query), presentSubscription);
});
