import { clsx } from "clsx";
import type { Period } from "@/components/patterns/period-filter";
import { CARD } from "@/components/ui/card";
import { Skeleton } from "@/components/ui/skeleton";
import { LIMITS } from "@/lib/contract/limits";
import { formatStep, type Span } from "./format";
import { Legend } from "./legend";
import { deliveryCount, DELIVERY_STATUS_SERIES } from "./series";
import { TimeChart } from "./time-chart";
import { useStats, type StatsScope } from "./use-stats";

type Filters = Period & Omit<StatsScope, "tenant"> & { status?: string };

interface HistogramProps {
  filters: Filters;
  onZoom(period: Span): void;
}

const COUNTED_BY = ["status", "endpoint_id", "event_type", "since", "until"];
const REACH_MS = LIMITS.statsDays * 86_400_000;

/** The log's deliveries over time. It is left out under a filter that it could not follow. */
export function ActivityHistogram(props: HistogramProps) {
  const { filters } = props;
  const isTooOld = [filters.since, filters.until].some(
    (time) => time && Date.now() - Date.parse(time) > REACH_MS,
  );
  const isCounted = Object.keys(filters).every((name) => COUNTED_BY.includes(name));
  return isCounted && !isTooOld && <Histogram {...props} />;
}

function Histogram({ filters: { status, since, until, ...subject }, onZoom }: HistogramProps) {
  const { data: stats, error } = useStats(subject, { since, until });
  const series = DELIVERY_STATUS_SERIES.filter((each) => (status ?? each.status) === each.status);
  // The log below says what is wrong with a filter, and that there is nothing to show.
  if (error || series.length === 0 || (stats && deliveryCount(stats.totals) === 0)) return null;
  if (!stats) return <Skeleton className="h-36 rounded-xl" />;
  const steps = stats.series;
  return (
    <section aria-label="Deliveries over time" className={clsx(CARD, "px-4 pt-2.5 pb-1")}>
      <div className="flex flex-wrap items-center justify-between gap-x-4 text-xs">
        <p className="font-medium">
          {since || until ? `From ${formatStep(steps[0]!).split("–")[0]}` : "Last 24 hours"}
        </p>
        <Legend series={series} totals={stats.totals} />
      </div>
      <TimeChart
        label="Deliveries over time"
        steps={steps}
        series={series}
        action={{ hint: "Narrows the log to this time", run: onZoom }}
        empty="None in this time"
        className="h-26"
      />
    </section>
  );
}
