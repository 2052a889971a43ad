import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi, useApiQuery, type LoadData } from "@/components/auth/session";
import { HOUR_MS } from "@/lib/contract/durations";

export const STATS_REFRESH_MS = 10_000;

export const useStatsQuery = <Data>(key: unknown[], load: LoadData<Data>) =>
  useApiQuery(["stats", ...key], load, { refetchInterval: STATS_REFRESH_MS });

const RANGE_HOURS = { "1h": 1, "6h": 6, "24h": 24, "7d": 7 * 24, "30d": 30 * 24, "90d": 90 * 24 };

type Range = keyof typeof RANGE_HOURS;
const RANGES = Object.keys(RANGE_HOURS) as Range[];

export interface StatsScope {
  tenant?: string;
  endpoint_id?: string;
  event_type?: string;
}

/** The range from the URL, as the props of a <Segmented>. */
export function useRange() {
  const [{ range }, change] = useUrlState(["range"]);
  return {
    label: "Time range",
    options: RANGES,
    value: RANGES.find((each) => each === range) ?? "24h",
    onChange: (range: Range) => change({ range }),
  };
}

/** Statistics for a range that ends now and moves with the clock, or for a fixed period. */
export function useStats(scope: StatsScope, period: Range | { since?: string; until?: string }) {
  const api = useApi();
  return useQuery({
    queryKey: ["stats", scope, period],
    queryFn({ signal }) {
      const times =
        typeof period === "string"
          ? { since: new Date(Date.now() - RANGE_HOURS[period] * HOUR_MS).toISOString() }
          : period;
      return api.stats.get({ ...scope, ...times }, { signal });
    },
    placeholderData: keepPreviousData,
    refetchInterval: STATS_REFRESH_MS,
  });
}
