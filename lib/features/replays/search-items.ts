import { firstUuidAt } from "@/lib/contract/ids";
import type { Store } from "@/lib/platform/database/database";
import { findBackfill } from "./sql/find-backfill";
import { findDeliveries } from "./sql/find-deliveries";
import type { SearchPage, ReplaySelection, IdRange } from "./replay-selection";

/** How far a search has come: to which of the sources that it includes, and to which id in that one. */
export type SearchCursor = { source: number; after?: string };

export const INITIAL_SEARCH_CURSOR: SearchCursor = { source: 0 };

export const idRangeOf = ({ since, until }: ReplaySelection, { after }: SearchCursor): IdRange => ({
  after: after ?? firstUuidAt(Date.parse(since)),
  before: firstUuidAt(Date.parse(until)),
});

/** A bounded step of the search for what a bulk replay would send. `next` is null after the last. */
export async function searchReplayItems(
  store: Store,
  selection: ReplaySelection,
  place: SearchCursor,
): Promise<Omit<SearchPage, "stoppedAt"> & { next: SearchCursor | null }> {
  const source = selection.include[place.source]!;
  const stretch = idRangeOf(selection, place);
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
