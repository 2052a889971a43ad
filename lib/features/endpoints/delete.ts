import { operations } from "@/lib/contract/operations";
import { endDeliveriesOfEndpoint } from "@/lib/pipeline/delivery/sql/end-deliveries";
import { service } from "@/lib/features/common/service";
import { invalidateRoutes } from "@/lib/features/tenants/store";
import { changeEndpoint, tombstone } from "./store";

export const deleteEndpoint = service(operations.endpoints.delete, ({ id }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    const { transaction, endpoint } = change;
    await change.write(tombstone());
    await transaction.prisma.subscription.deleteMany({ where: { endpointId: endpoint.id } });
    await transaction.prisma.apiKey.deleteMany({ where: { endpointId: endpoint.id } });
    await invalidateRoutes(transaction, endpoint.tenantId);
    await change.invalidateLane();
    // Only one batch, to keep the response fast. The worker that owns the lane cancels the rest.
    await endDeliveriesOfEndpoint(transaction, endpoint.id);
    await change.audit("endpoint.deleted", { url: endpoint.url });
  }),
);
