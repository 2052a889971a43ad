import { firstUuidAt } from "@/lib/contract/ids";
import type { Store } from "@/lib/infra/database/database";
import { findBackfill } from "./find-backfill";
import { findDeliveries } from "./find-deliveries";
import type { Found, Selection, Stretch } from "./selection";

/** How far a search has come: to which of the sources that it includes, and to which id in that one. */
export type Place = { source: number; after?: string };

export const START: Place = { source: 0 };

export const stretchOf = ({ since, until }: Selection, { after }: Place): Stretch => ({
  after: after ?? firstUuidAt(Date.parse(since)),
  before: firstUuidAt(Date.parse(until)),
});

/** A bounded step of the search for what a bulk replay would send. `next` is null after the last. */
export async function searchFrom(
  store: Store,
  selection: Selection,
  place: Place,
): Promise<Omit<Found, "stoppedAt"> & { next: Place | null }> {
  const source = selection.include[place.source]!;
  const stretch = stretchOf(selection, place);
  const found = await (source === "backfill"
    ? findBackfill(store, selection, stretch)
    : findDeliveries(store, source, selection, stretch));

  const next = found.stoppedAt ? { ...place, after: found.stoppedAt } : { source: place.source + 1 };
  return {
    items: found.items,
    undecided: found.undecided,
    next: next.source < selection.include.length ? next : null,
  };
}
