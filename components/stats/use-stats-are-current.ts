import { notifyManager, useQueryClient, type Query } from "@tanstack/react-query";
import { useCallback, useSyncExternalStore } from "react";
import { STATS_REFRESH_MS } from "./charts/use-stats";

/** A request to a frozen server can hang for long before it fails. */
const MAX_AGE_MS = 2 * STATS_REFRESH_MS;

const isOutdated = ({ state }: Query) =>
  state.data !== undefined && (state.error !== null || Date.now() - state.dataUpdatedAt > MAX_AGE_MS);

/** False while any statistics on the page could not be refreshed. A page must not say that all is well then. */
export function useStatsAreCurrent(): boolean {
  const cache = useQueryClient().getQueryCache();
  const subscribe = useCallback(
    (onChange: () => void) => {
      const unsubscribe = cache.subscribe(notifyManager.batchCalls(onChange));
      const timer = setInterval(onChange, 1000);
      return () => {
        unsubscribe();
        clearInterval(timer);
      };
    },
    [cache],
  );
  const areCurrent = () =>
    !cache.find({ queryKey: ["stats"], exact: false, type: "active", predicate: isOutdated });
  return useSyncExternalStore(subscribe, areCurrent, () => true);
}
