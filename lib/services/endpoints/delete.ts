import { operations } from "@/lib/contract/operations";
import { closeDeliveries } from "@/lib/engine/sql/end-deliveries";
import { service } from "@/lib/services/service";
import { reroute } from "@/lib/services/tenants/record";
import { changeEndpoint, tombstone } from "./record";

export const deleteEndpoint = service(operations.endpoints.delete, ({ id }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    const { transaction, endpoint } = change;
    await change.write(tombstone());
    await transaction.prisma.subscription.deleteMany({ where: { endpointId: endpoint.id } });
    await transaction.prisma.apiKey.deleteMany({ where: { endpointId: endpoint.id } });
    await reroute(transaction, endpoint.tenantId);
    await change.touchLane();
    // One page, so that the answer is prompt. The lane's holder cancels the rest.
    await closeDeliveries(transaction, endpoint.id);
    await change.audit("endpoint.deleted", { url: endpoint.url });
  }),
);
