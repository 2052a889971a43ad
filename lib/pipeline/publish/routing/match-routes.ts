import { RawJson } from "@/lib/contract/raw-json";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { matchesType } from "@/lib/contract/type-pattern";
import { runTimeSliced } from "@/lib/platform/async/time-slice";
import type { Filter, FilterSubject } from "@/lib/pipeline/publish/filters/filter";

export interface Route {
  endpointId: string;
  ordering: DeliveryConfig["ordering"];
  subscriptions: { eventType: string; filter: Filter | undefined }[];
  /** The pinned version, by event type. */
  pins?: ReadonlyMap<string, string> | undefined;
}

export interface RoutedEvent {
  type: string;
  data: RawJson;
  metadata?: RawJson | null | undefined;
  tags?: string[] | null | undefined;
  source?: string | null | undefined;
  version?: string | null | undefined;
}

export function filterSubjectOf(event: RoutedEvent): FilterSubject {
  return (root) => {
    const value = event[root];
    if (value == null || (Array.isArray(value) && value.length === 0)) return undefined;
    return value instanceof RawJson ? value : new RawJson(JSON.stringify(value));
  };
}

/** An event without a version passes every pin. */
export function isPinnedToOtherVersion(
  pins: Route["pins"],
  { type, version }: Pick<RoutedEvent, "type" | "version">,
) {
  return pins !== undefined && version != null && (pins.get(type) ?? version) !== version;
}

/**
 * Returns each matching route once, however many of its subscriptions match. A route is `undecided` if no subscription
 * matches and a filter exceeded the filter limit.
 */
export async function matchRoutes<Each extends Pick<Route, "subscriptions" | "pins">>(
  routes: Each[],
  event: RoutedEvent,
) {
  const subject = filterSubjectOf(event);
  const matched: Each[] = [];
  const undecided: Each[] = [];
  for (const route of routes) {
    if (isPinnedToOtherVersion(route.pins, event)) continue;
    let list: Each[] | undefined;
    for (const { eventType, filter } of route.subscriptions) {
      if (!matchesType(eventType, event.type)) continue;
      // A tenant may have thousands of filters, and must not delay other tenants' publishes.
      const passes = !filter || (await runTimeSliced(() => filter(subject)));
      if (passes === false) continue;
      list = passes ? matched : undecided;
      if (passes) break;
    }
    list?.push(route);
  }
  return { matched, undecided };
}

/** Deliveries in one ordering group are sent in order. Null means unordered. */
export function orderingGroupOf(
  ordering: Route["ordering"],
  orderingKey: string | null | undefined,
): string | null {
  if (ordering === "strict") return "";
  return ordering === "key" ? (orderingKey ?? null) : null;
}
