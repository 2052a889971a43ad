import { newUuid } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { compileFilter } from "@/lib/engine/policy/filter";
import { changeEndpoint } from "@/lib/services/endpoints/record";
import { serviceOnce } from "@/lib/services/once";
import { reroute } from "@/lib/services/tenants/record";
import { addSubscriptions, presentSubscription, removeSubscription } from "./record";

export const createSubscription = serviceOnce(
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
      await reroute(transaction, endpoint.tenantId);
      const reply = presentSubscription(row);
      await change.audit("subscription.created", {
        id: reply.id,
        event_type: row.eventType,
        filter: row.filter,
      });
      return keep(transaction, reply);
    });
  },
);
