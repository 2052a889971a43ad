import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

/** Such as "order.*, payment.failed (filtered)". */
export function subscribedTypes({ event_types, filtered_event_types }: EndpointResponse): string {
  if (event_types.includes("*")) return "All events";
  const filtered = filtered_event_types.map(
    (pattern) => `${pattern === "*" ? "all events" : pattern} (filtered)`,
  );
  return [...event_types, ...filtered].join(", ") || "No events";
}
