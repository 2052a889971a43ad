import { hashKey, keepPreviousData, useQuery, type QueryKey } from "@tanstack/react-query";
import { useUrlCursor } from "./use-url-cursor";

interface ListPage<Row> {
  data: Row[];
  next_cursor?: string | null;
}

export type LoadPage<Row> = (cursor: string | undefined, signal: AbortSignal) => Promise<ListPage<Row>>;

/** What a <DataTable> shows. For rows that you already have, `{ rows }` is enough. */
export interface List<Row> {
  rows: Row[] | undefined;
  error?: Error | null;
  retry?(): unknown;
  /** The rows belong to the previous filter or page. */
  outdated?: boolean;
  /** The row is still shown, but has left the list. */
  isRemoved?(row: Row): boolean;
  previousPage?: () => void;
  /** `previousPage` skips to the start of the list. */
  previousIsFirst?: boolean;
  nextPage?: () => void;
}

/** One page of a list, kept in the URL. A change of `key` goes back to the first, and old rows stay while new ones load. */
export function usePagedList<Row>(
  key: QueryKey,
  load: LoadPage<Row>,
  { refreshMs }: { refreshMs?: number } = {},
): List<Row> & { pageId: string } {
  const listId = hashKey(key);
  const { cursor, back, backSkipsPages, forward } = useUrlCursor(listId);

  const query = useQuery({
    queryKey: [...key, { cursor }],
    async queryFn({ signal }) {
      let page = await load(cursor, signal);
      let searched = false;
      // A filter that few rows match can return an empty page before the end.
      while (page.data.length === 0 && page.next_cursor) {
        page = await load(page.next_cursor, signal);
        searched = true;
      }
      return { ...page, searched };
    },
    placeholderData: keepPreviousData,
    // Polling after a failed first load would replace the error with the skeleton.
    // A search through several pages costs too much to repeat.
    refetchInterval: ({ state }) => state.data && !state.data.searched && refreshMs,
  });
  const next = query.data?.next_cursor;
  return {
    pageId: listId + cursor,
    rows: query.data?.data,
    error: query.error,
    retry: query.refetch,
    outdated: query.isPlaceholderData,
    previousPage: cursor ? back : undefined,
    previousIsFirst: backSkipsPages,
    nextPage: next ? () => forward(next) : undefined,
  };
}
