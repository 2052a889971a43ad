import { notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { changeEndpoint } from "@/lib/services/endpoints/record";
import { service } from "@/lib/services/service";
import { reroute } from "@/lib/services/tenants/record";

export const deleteSubscription = service(
  operations.subscriptions.delete,
  ({ id, sub }, { actor }, context) =>
    changeEndpoint(context, actor, id, async (change) => {
      const { transaction, endpoint } = change;
      const where = { id: uuidOf(sub), endpointId: endpoint.id };
      const row = await transaction.prisma.subscription.findUnique({ where });
      if (!row) throw notFound("subscription", sub);
      await transaction.prisma.subscription.deleteMany({ where });
      await reroute(transaction, endpoint.tenantId);
      await change.audit("subscription.deleted", { id: sub, event_type: row.eventType, filter: row.filter });
    }),
);
