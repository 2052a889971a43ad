import { hashKey, useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useApi } from "@/components/auth/session";
import type { RequestOf } from "@/lib/contract/operation";
import type { operations } from "@/lib/contract/operations";

const MATCHES_PER_RUN = 50;

export type PayloadSearch = ReturnType<typeof usePayloadSearch>;

/** Follows the cursor until it has enough matches, reaches the oldest event, fails or is stopped. Idle without `contains`. */
export function usePayloadSearch(query: RequestOf<typeof operations.events.list>) {
  const api = useApi();
  const queryKey = ["payload-search", query];
  const id = hashKey(queryKey);
  const [goal, setGoal] = useState({ id, matches: MATCHES_PER_RUN });
  if (goal.id !== id) setGoal({ id, matches: MATCHES_PER_RUN });

  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => api.events.list({ ...query, cursor: pageParam }, { signal }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next_cursor,
    enabled: Boolean(query.contains),
    // A refresh would repeat every request of the search.
    staleTime: "static",
    gcTime: 0,
  });
  const pages = data?.pages ?? [];
  const rows = pages.flatMap((page) => page.data);
  const finished = data !== undefined && !hasNextPage;
  const running = !finished && rows.length < goal.matches && (!error || isFetching);

  useEffect(() => {
    if (running && hasNextPage && !isFetching) void fetchNextPage();
  }, [running, hasNextPage, isFetching, fetchNextPage, pages.length]);

  return {
    rows,
    error: isFetching ? null : error,
    running,
    finished,
    searched: pages.reduce((sum, page) => sum + page.searched!.events, 0),
    backTo: pages.at(-1)?.searched!.back_to,
    stop: () => setGoal({ id, matches: 0 }),
    resume() {
      setGoal({ id, matches: rows.length + MATCHES_PER_RUN });
      if (error) void fetchNextPage();
    },
  };
}
