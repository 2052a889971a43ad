import { RawJson } from "@/lib/contract/raw-json";
import type { Event } from "@/lib/platform/database/generated/client";
import type { RoutedEvent } from "@/lib/pipeline/publish/routing/match-routes";

/** A stored event with its JSON as it was published. Erased data reads as null. */
export function storedEventContent(event: Event): RoutedEvent {
  return {
    ...event,
    data: new RawJson(event.data ? Buffer.from(event.data).toString() : "null"),
    metadata: event.metadata === null ? null : new RawJson(event.metadata),
  };
}
