import type { Arrival, PublishedEvent } from "@/bench/chaos/logs";

/**
 * An outbox returns no event id, so a row takes the id of the first arrival with its payload, which is unique.
 * A row that never arrived is then lost, and a second event from one row has an id that was not published.
 */
export function withEventIds(published: PublishedEvent[], arrivals: Arrival[]): PublishedEvent[] {
  const newestFirst = arrivals.toSorted((a, b) => b.at - a.at);
  const firstIds = new Map(newestFirst.map(({ digest, id }) => [digest, id]));
  return published.map((event) =>
    event.viaOutbox ? { ...event, id: firstIds.get(event.digest) ?? event.id } : event,
  );
}
