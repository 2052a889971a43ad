import { clsx } from "clsx";
import type { Period } from "@/components/patterns/period-filter";
import { CARD } from "@/components/ui/card";
import { Skeleton } from "@/components/ui/skeleton";
import { LIMITS } from "@/lib/contract/limits";
import { formatBucket, type Span } from "./format";
import { Legend } from "./legend";
import { deliveryCount, DELIVERY_STATUS_SERIES } from "./series";
import { TimeChart } from "./time-chart";
import { useStats, type StatsScope } from "./use-stats";

type Filters = Period & Omit<StatsScope, "tenant"> & { status?: string };

interface HistogramProps {
  filters: Filters;
  onZoom(period: Span): void;
}

const SUPPORTED_FILTERS = ["status", "endpoint_id", "event_type", "since", "until"];
const STATS_RETENTION_MS = LIMITS.statsDays * 86_400_000;

/** Hidden when the log has a filter that the statistics do not support. */
export function ActivityHistogram(props: HistogramProps) {
  const { filters } = props;
  const isTooOld = [filters.since, filters.until].some(
    (time) => time && Date.now() - Date.parse(time) > STATS_RETENTION_MS,
  );
  const isSupported = Object.keys(filters).every((name) => SUPPORTED_FILTERS.includes(name));
  return isSupported && !isTooOld && <Histogram {...props} />;
}

function Histogram({ filters: { status, since, until, ...scope }, onZoom }: HistogramProps) {
  const { data: stats, error } = useStats(scope, { since, until });
  const series = DELIVERY_STATUS_SERIES.filter((each) => (status ?? each.status) === each.status);
  // The table below already shows errors and the empty state.
  if (error || series.length === 0 || (stats && deliveryCount(stats.totals) === 0)) return null;
  if (!stats) return <Skeleton className="h-36 rounded-xl" />;
  const buckets = stats.series;
  return (
    <section aria-label="Deliveries over time" className={clsx(CARD, "px-4 pt-2.5 pb-1")}>
      <div className="flex flex-wrap items-center justify-between gap-x-4 text-xs">
        <p className="font-medium">
          {since || until ? `From ${formatBucket(buckets[0]!).split("–")[0]}` : "Last 24 hours"}
        </p>
        <Legend series={series} totals={stats.totals} />
      </div>
      <TimeChart
        label="Deliveries over time"
        buckets={buckets}
        series={series}
        action={{ hint: "Click to filter by this period", run: onZoom }}
        empty="No deliveries in this period"
        className="h-26"
      />
    </section>
  );
}
