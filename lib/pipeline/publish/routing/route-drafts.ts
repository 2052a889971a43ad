import { newUuid } from "@/lib/contract/ids";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import type { EventToStore } from "@/lib/pipeline/publish/sql/insert-events";
import type { TenantRoutes } from "./load-routes";
import { orderingGroupOf, matchRoutes } from "./match-routes";

/** `routesOfEach[i]` belongs to `drafts[i]`. Event ids increase in the order of the drafts. */
export async function routeDrafts(
  drafts: DraftEvent[],
  routesOfEach: TenantRoutes[],
): Promise<EventToStore[]> {
  const events: EventToStore[] = [];
  for (const [index, draft] of drafts.entries()) {
    const { tenantId, tier, version, routes, internalTypes } = routesOfEach[index]!;
    const internal = internalTypes.has(draft.content.type);
    const { matched, undecided } = await matchRoutes(internal ? [] : routes, draft.content);
    events.push({
      id: newUuid(),
      tenantId,
      tier,
      routingVersion: version,
      draft,
      internal,
      deliveries: matched.map(({ endpointId, ordering }) => ({
        id: newUuid(),
        endpointId,
        chain: orderingGroupOf(ordering, draft.content.ordering_key),
      })),
      filterLimitEndpoints: undecided.map(({ endpointId }) => endpointId),
    });
  }
  return events;
}
