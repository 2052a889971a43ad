import { clsx } from "clsx";
import { formatTime } from "@/components/patterns/format";
import type { Period } from "@/components/patterns/period-filter";
import { CARD } from "@/components/ui/card";
import { Skeleton } from "@/components/ui/skeleton";
import type { Client } from "@/sdk";
import type { Span } from "./format";
import { Legend } from "./legend";
import { DELIVERY_STATUS_SERIES } from "./series";
import { TimeChart } from "./time-chart";
import { useStatsQuery, type StatsScope } from "./use-stats";

type Query = Period & Omit<StatsScope, "tenant">;

interface HistogramProps {
  filters: Query & { status?: string };
  onZoom(period: Span): void;
}

const SUPPORTED_FILTERS = ["status", "endpoint_id", "event_type", "since", "until"];

/** Counts the rows of the delivery log. Hidden when they cannot be counted exactly for the log's filters. */
export function ActivityHistogram(props: HistogramProps) {
  const isSupported = Object.entries(props.filters).every(
    ([name, value]) => value === undefined || SUPPORTED_FILTERS.includes(name),
  );
  return isSupported && <Histogram {...props} />;
}

async function loadCounts(api: Client, query: Query, signal: AbortSignal) {
  if (query.since && Date.parse(query.since) > Date.now()) return null;
  const { since, totals, series } = await api.stats.deliveries(query, { signal });
  if (!totals) return null;
  // Without a start time the chart covers a day, and the log goes further back.
  const older = query.since
    ? undefined
    : await api.deliveries.list({ ...query, until: since, limit: 1 }, { signal });
  const coversLog = !older || (older.data.length === 0 && !older.next_cursor);
  return { since, buckets: series, totals: { deliveries: totals }, coversLog };
}

function Histogram({ filters: { status, ...query }, onZoom }: HistogramProps) {
  const { data, isPending } = useStatsQuery(["deliveries", query], (api, { signal }) =>
    loadCounts(api, query, signal),
  );
  const series = DELIVERY_STATUS_SERIES.filter((each) => (status ?? each.status) === each.status);
  if (isPending) return <Skeleton className="h-36 rounded-xl" />;
  // The table below already shows errors and the empty state.
  if (!data || series.every(({ value }) => value(data.totals) === 0)) return null;
  return (
    <section aria-label="Deliveries over time" className={clsx(CARD, "px-4 pt-2.5 pb-1")}>
      <div className="flex flex-wrap items-center justify-between gap-x-4 text-xs">
        <p className="font-medium">
          From {formatTime(data.since)}
          {!data.coversLog && (
            <span className="font-normal text-muted"> · The list also has older deliveries</span>
          )}
        </p>
        <Legend series={series} totals={data.coversLog ? data.totals : undefined} />
      </div>
      <TimeChart
        label="Deliveries over time"
        buckets={data.buckets}
        series={series}
        action={{ hint: "Click to filter by this period", run: onZoom }}
        empty="No deliveries in this period"
        className="h-26"
      />
    </section>
  );
}
