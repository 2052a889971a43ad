import { RawJson } from "@/lib/contract/raw-json";
import type { Event } from "@/lib/infra/database/generated/client";
import type { RoutedEvent } from "./policy/routing";

/** A stored event with its JSON as it was published. Erased data reads as null. */
export function contentOf(event: Event): RoutedEvent {
  return {
    ...event,
    data: new RawJson(event.data ? Buffer.from(event.data).toString() : "null"),
    metadata: event.metadata === null ? null : new RawJson(event.metadata),
  };
}
