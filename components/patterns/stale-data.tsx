import { useQueryClient, type Query } from "@tanstack/react-query";
import { createContext, use, useEffect, useState, type ReactNode } from "react";
import { Alert } from "@/components/ui/alert";
import { Button } from "@/components/ui/button";
import { errorText } from "@/components/ui/error-text";
import { Time } from "./time";

const CHECK_MS = 500;
/** A refresh that takes longer counts as failed, since a frozen server gives no error. */
const MAX_REFRESH_MS = 5000;

interface Staleness {
  /** When the oldest affected data was loaded. */
  loadedAt: number;
  /** Null while the refresh only hangs. */
  error: Error | null;
}

const StalenessContext = createContext<Staleness | undefined>(undefined);

/** Set while some data on the page is shown although its refresh has failed or hangs. */
export const useStaleData = () => use(StalenessContext);

export function StaleDataProvider({ children }: { children: ReactNode }) {
  const queries = useQueryClient();
  const [staleness, setStaleness] = useState<Staleness>();
  useEffect(() => {
    const cache = queries.getQueryCache();
    const refreshingSince = new WeakMap<Query, number>();
    const unsubscribe = cache.subscribe(({ query, ...event }) => {
      if (query.state.fetchStatus === "idle" || ("action" in event && event.action.type === "success"))
        refreshingSince.delete(query);
      else if (!refreshingSince.has(query)) refreshingSince.set(query, Date.now());
    });
    const isStale = (query: Query) =>
      !query.isStatic() &&
      query.state.data !== undefined &&
      (query.state.error !== null || Date.now() - (refreshingSince.get(query) ?? Infinity) > MAX_REFRESH_MS);
    const timer = setInterval(() => {
      const states = cache.findAll({ type: "active", predicate: isStale }).map(({ state }) => state);
      if (states.length === 0) return setStaleness(undefined);
      const loadedAt = Math.min(...states.map(({ dataUpdatedAt }) => dataUpdatedAt));
      const error = states.find(({ error }) => error)?.error ?? null;
      setStaleness((shown) =>
        shown?.loadedAt === loadedAt && shown.error === error ? shown : { loadedAt, error },
      );
    }, CHECK_MS);
    return () => {
      unsubscribe();
      clearInterval(timer);
    };
  }, [queries]);
  return <StalenessContext value={staleness}>{children}</StalenessContext>;
}

/** `top` is the class that says where it sticks. */
export function StaleDataAlert({ top = "top-header" }: { top?: string }) {
  const queries = useQueryClient();
  const staleness = useStaleData();
  if (!staleness) return null;
  const { loadedAt, error } = staleness;
  const retry = <Button onClick={() => void queries.refetchQueries({ type: "active" })}>Refresh</Button>;
  return (
    <div className={`sticky ${top} z-5 rounded-lg bg-canvas shadow-sm`}>
      <Alert tone="warning" role="alert" title="This page is out of date" actions={retry}>
        <p>
          {/* A screen reader would otherwise repeat the alert each second. */}
          <span aria-live="off">
            Last updated <Time value={new Date(loadedAt).toISOString()} relative />.
          </span>{" "}
          {error ? errorText(error) : "The server is not responding."}
        </p>
      </Alert>
    </div>
  );
}
