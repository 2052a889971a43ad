import type { UseQueryResult } from "@tanstack/react-query";
import { clsx } from "clsx";
import { pluralize, formatCount } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { Card } from "@/components/ui/card";
import type { StatsResponse } from "@/lib/contract/schemas/stats";
import { ErrorCauses } from "./error-causes";
import { formatLatency, formatShare, type Span } from "./format";
import { Legend } from "./legend";
import { deliveryCount, LATENCY, DELIVERY_OUTCOME_SERIES, SUCCESS_RATE } from "./series";
import { StatTiles } from "./stat-tiles";
import { TimeChart } from "./time-chart";

/** The URL of the list with these filters. Charts count only outstanding dead letters, which have their own page. */
export function deliveriesPath(filters: Record<string, string | undefined>): string {
  const given = Object.entries(filters).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const query = new URLSearchParams(given);
  // That page cannot filter by event type.
  if (filters.status !== "dead_lettered" || filters.event_type) return `/portal/deliveries?${query}`;
  query.delete("status");
  return `/portal/dead-letters?${query}`;
}

interface ActivityProps {
  query: UseQueryResult<StatsResponse>;
  /** Shows the deliveries behind a part of a chart, given the log's filters for them. */
  onOpen?: ((filters: Record<string, string>) => void) | undefined;
}

export function Activity({ query, onOpen }: ActivityProps) {
  return (
    <Loaded query={query} skeleton="h-160">
      {(stats) => (
        <div
          aria-busy={query.isPlaceholderData}
          className={clsx("space-y-3 transition-opacity", query.isPlaceholderData && "opacity-60 delay-200")}
        >
          <Totals {...stats} />
          <Charts stats={stats} onOpen={onOpen} />
        </div>
      )}
    </Loaded>
  );
}

function Totals({ totals }: StatsResponse) {
  const { deliveries, attempts, latency_ms, time_to_deliver_ms } = totals;
  const attemptCount = attempts.succeeded + attempts.failed;
  return (
    <StatTiles
      tiles={{
        Deliveries: [formatCount(deliveryCount(totals)), `${formatCount(deliveries.pending)} still pending`],
        "Success rate": [
          formatShare(totals.success_rate),
          attemptCount
            ? `${formatCount(attempts.failed)} of ${pluralize(attemptCount, "attempt")} failed`
            : "No attempts",
        ],
        "Response time, p95": [
          formatLatency(latency_ms?.p95),
          latency_ms ? `Median ${formatLatency(latency_ms.p50)}` : "No responses",
        ],
        "Delivered within 30 s": [
          formatShare(totals.delivered_within_30s),
          time_to_deliver_ms ? `Median ${formatLatency(time_to_deliver_ms.p50)}` : "None delivered",
        ],
      }}
    />
  );
}

const attemptedIn = ({ since, until }: Span) => ({ attempted_since: since, attempted_until: until });

function Charts({ stats, onOpen }: Pick<ActivityProps, "onOpen"> & { stats: StatsResponse }) {
  const { since, until, series: buckets, totals } = stats;
  const hint = "Click to view deliveries";
  const openAttempted = onOpen && { hint, run: (bucket: Span) => onOpen(attemptedIn(bucket)) };
  return (
    <>
      <Card
        title="Deliveries by status"
        actions={
          <Legend
            series={DELIVERY_OUTCOME_SERIES}
            totals={totals}
            onSelect={onOpen && ((filters) => onOpen({ ...filters, since, until }))}
          />
        }
      >
        <TimeChart
          label="Deliveries by status"
          buckets={buckets}
          series={DELIVERY_OUTCOME_SERIES}
          action={onOpen && { hint, run: (bucket) => onOpen({ ...bucket }) }}
          empty="No deliveries in this period"
          className="h-52"
        />
      </Card>
      <div className="grid gap-3 xl:grid-cols-2">
        <Card title="Attempt success rate" className="*:first:mb-1">
          <Legend series={SUCCESS_RATE} totals={totals} />
          <TimeChart
            label="Attempt success rate"
            buckets={buckets}
            series={SUCCESS_RATE}
            max={1}
            action={openAttempted}
            empty="No attempts in this period"
            className="h-44"
          />
        </Card>
        <Card title="Response time" className="*:first:mb-1">
          <Legend series={LATENCY} totals={totals} />
          <TimeChart
            label="Response time"
            buckets={buckets}
            series={LATENCY}
            action={openAttempted}
            empty="No responses in this period"
            className="h-44"
          />
        </Card>
      </div>
      <Card title="Failed attempts by cause">
        <ErrorCauses
          errors={stats.errors}
          onSelect={onOpen && ((failed_with) => onOpen({ failed_with, ...attemptedIn(stats) }))}
        />
      </Card>
    </>
  );
}
