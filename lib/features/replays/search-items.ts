import { firstUuidAt } from "@/lib/contract/ids";
import type { Store } from "@/lib/platform/database/database";
import { findBackfill } from "./sql/find-backfill";
import { findDeliveries } from "./sql/find-deliveries";
import type { SearchPage, ReplaySelection, IdRange } from "./replay-selection";

/** `source` is an index into the selection's `include`, and `after` is the last id scanned in that source. */
export type SearchCursor = { source: number; after?: string };

export const INITIAL_SEARCH_CURSOR: SearchCursor = { source: 0 };

export const idRangeOf = ({ since, until }: ReplaySelection, { after }: SearchCursor): IdRange => ({
  after: after ?? firstUuidAt(Date.parse(since)),
  before: firstUuidAt(Date.parse(until)),
});

/** Scans one batch for items to replay. `next` is null after the last batch. */
export async function searchReplayItems(
  store: Store,
  selection: ReplaySelection,
  cursor: SearchCursor,
): Promise<SearchPage & { next: SearchCursor | null }> {
  const source = selection.include[cursor.source]!;
  const range = idRangeOf(selection, cursor);
  const found = await (source === "backfill"
    ? findBackfill(store, selection, range)
    : findDeliveries(store, source, selection, range));

  const next = found.stoppedAt ? { ...cursor, after: found.stoppedAt } : { source: cursor.source + 1 };
  return { ...found, next: next.source < selection.include.length ? next : null };
}
