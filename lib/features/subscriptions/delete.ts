import { operations } from "@/lib/contract/operations";
import { changeEndpoint } from "@/lib/features/endpoints/store";
import { service } from "@/lib/features/common/service";
import { invalidateRoutes } from "@/lib/features/tenants/store";
import { removeSubscription } from "./store";

export const deleteSubscription = service(
  operations.subscriptions.delete,
  ({ id, sub }, { actor }, context) =>
    changeEndpoint(context, actor, id, async (change) => {
      await removeSubscription(change, sub);
      await invalidateRoutes(change.transaction, change.endpoint.tenantId);
    }),
);
