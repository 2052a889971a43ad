import { RawJson } from "@/lib/contract/raw-json";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { Filter, FilterSubject } from "./filter";

export interface Route {
  endpointId: string;
  ordering: DeliveryConfig["ordering"];
  subscriptions: { eventType: string; filter: Filter | undefined }[];
}

export interface RoutedEvent {
  type: string;
  data: RawJson;
  metadata?: RawJson | null | undefined;
  tags?: string[] | null | undefined;
  source?: string | null | undefined;
  version?: string | null | undefined;
}

export function matchesType(pattern: string, type: string): boolean {
  return pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : type === pattern;
}

export function subjectOf(event: RoutedEvent): FilterSubject {
  return (root) => {
    const value = event[root];
    if (value == null || (Array.isArray(value) && value.length === 0)) return undefined;
    return value instanceof RawJson ? value : new RawJson(JSON.stringify(value));
  };
}

/** The routes that an event takes: each once, however many of its subscriptions match. */
export function matchingRoutes(routes: Route[], event: RoutedEvent): Route[] {
  const subject = subjectOf(event);
  return routes.filter(({ subscriptions }) =>
    subscriptions.some(
      ({ eventType, filter }) => matchesType(eventType, event.type) && (filter?.(subject) ?? true),
    ),
  );
}

/** Which of a lane's deliveries this one must not overtake. Null for none. */
export function chainOf(ordering: Route["ordering"], orderingKey: string | null | undefined): string | null {
  if (ordering === "strict") return "";
  return ordering === "key" ? (orderingKey ?? null) : null;
}
