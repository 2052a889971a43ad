import { newUuid } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { compileFilter } from "@/lib/pipeline/publish/filters/filter";
import { changeEndpoint } from "@/lib/features/endpoints/store";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { invalidateRoutes } from "@/lib/features/tenants/store";
import { addSubscriptions, presentSubscription, removeSubscription } from "./store";

export const createSubscription = idempotentService(
  operations.subscriptions.create,
  (input, { actor }, context, keep) => {
    const filter = input.filter?.text === "null" ? undefined : input.filter;
    if (filter) compileFilter(filter);
    return changeEndpoint(context, actor, input.id, async (change) => {
      const { transaction, endpoint } = change;
      if (input.replaces) await removeSubscription(change, input.replaces);
      const row = {
        id: newUuid(),
        endpointId: endpoint.id,
        eventType: input.event_type,
        filter: filter?.text ?? null,
      };
      await addSubscriptions(transaction, [row], "event_type");
      await invalidateRoutes(transaction, endpoint.tenantId);
      const response = presentSubscription(row);
      await change.audit("subscription.created", {
        id: response.id,
        event_type: row.eventType,
        filter: row.filter,
      });
      return keep(transaction, response);
    });
  },
);
