import { uuidTime } from "@/lib/contract/ids";
import type { NoMatchReason } from "@/lib/contract/schemas/event";
import { matchesType } from "@/lib/contract/type-pattern";
import {
  isPinnedToOtherVersion,
  matchRoutes,
  type Route,
  type RoutedEvent,
} from "@/lib/pipeline/publish/routing/match-routes";

/** Why an event has no delivery on a route, according to the route's current subscriptions. */
export async function findMissReason(
  route: Route,
  event: RoutedEvent & { id: string; erased: boolean; internal: boolean },
): Promise<NoMatchReason> {
  if (event.internal) return "internal_type";
  if (uuidTime(route.endpointId) > uuidTime(event.id)) return "created_later";
  const forType = route.subscriptions.filter(({ eventType }) => matchesType(eventType, event.type));
  if (forType.length === 0) return "not_subscribed";
  if (isPinnedToOtherVersion(route.pins, event)) return "other_version";
  if (event.erased && forType.every(({ filter }) => filter)) return "payload_erased";
  const { matched, undecided } = await matchRoutes([route], event);
  if (undecided.length > 0) return "filter_limit_exceeded";
  return matched.length > 0 ? "subscribed_later" : "filtered_out";
}
