import { operations } from "@/lib/contract/operations";
import { changeEndpoint } from "@/lib/services/endpoints/record";
import { service } from "@/lib/services/service";
import { reroute } from "@/lib/services/tenants/record";
import { removeSubscription } from "./record";

export const deleteSubscription = service(
  operations.subscriptions.delete,
  ({ id, sub }, { actor }, context) =>
    changeEndpoint(context, actor, id, async (change) => {
      await removeSubscription(change, sub);
      await reroute(change.transaction, change.endpoint.tenantId);
    }),
);
