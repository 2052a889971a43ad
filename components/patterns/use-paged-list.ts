import { hashKey, keepPreviousData, useQuery, type QueryKey } from "@tanstack/react-query";
import { useState } from "react";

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
  nextPage?: () => void;
}

/** One page of a list at a time. A change of `key` goes back to the first, and old rows stay while new ones load. */
export function usePagedList<Row>(
  key: QueryKey,
  load: LoadPage<Row>,
  { refreshMs }: { refreshMs?: number } = {},
): List<Row> & { pageId: string } {
  const listId = hashKey(key);
  const [history, setHistory] = useState({ listId, cursors: [] as string[] });
  if (history.listId !== listId) setHistory({ listId, cursors: [] });
  const cursors = history.listId === listId ? history.cursors : [];

  const query = useQuery({
    queryKey: [...key, { cursor: cursors.at(-1) }],
    async queryFn({ signal }) {
      let page = await load(cursors.at(-1), signal);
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
  const goTo = (cursors: string[]) => () => query.isPlaceholderData || setHistory({ listId, cursors });
  return {
    pageId: listId + cursors.at(-1),
    rows: query.data?.data,
    error: query.error,
    retry: query.refetch,
    outdated: query.isPlaceholderData,
    previousPage: cursors.length > 0 ? goTo(cursors.slice(0, -1)) : undefined,
    nextPage: next ? goTo([...cursors, next]) : undefined,
  };
}
