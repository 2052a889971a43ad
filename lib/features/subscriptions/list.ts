import { operations } from "@/lib/contract/operations";
import { findEndpoint } from "@/lib/features/endpoints/store";
import { idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { presentSubscription } from "./store";

export const listSubscriptions = service(operations.subscriptions.list, async (query, { actor }, { db }) => {
  const endpoint = await findEndpoint(db, actor, query.id);
  const where = { endpointId: endpoint.id, id: idRange(query) };
  const { rows, next_cursor } = pageOf(
    await db.prisma.subscription.findMany({ where, ...newestFirst(query) }),
    query,
  );
  return { data: rows.map(presentSubscription), next_cursor };
});
