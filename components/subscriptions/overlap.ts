import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { matchesType } from "@/lib/contract/type-pattern";

/** The subscriptions without a filter that get past a filter on `pattern`. With `isTotal`, every event does. */
export function overlapOf({ event_types }: EndpointResponse, pattern: string) {
  const covering = event_types.filter((other) => matchesType(other, pattern));
  const isTotal = covering.length > 0;
  const types = isTotal ? covering : event_types.filter((other) => matchesType(pattern, other));
  return pattern && types.length > 0 ? { isTotal, types: types.join(", ") } : undefined;
}
