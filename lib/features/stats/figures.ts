import type { DeliveryCounts, Figures } from "@/lib/contract/schemas/stats";
import { addCounts, COUNTER_PREFIX, Histogram, type Counts } from "@/lib/pipeline/rollups/counts";

export const sumCounts = (series: Counts[]) => series.reduce(addCounts, {});

export const ratioOf = (part: number, whole: number) => (whole > 0 ? part / whole : null);

export const attemptCountsOf = ({ succeeded = 0, failed = 0 }: Counts) => ({ succeeded, failed });

function percentilesOf(histogram: Histogram) {
  if (histogram.size === 0) return null;
  return {
    p50: histogram.percentileMs(50),
    p95: histogram.percentileMs(95),
    p99: histogram.percentileMs(99),
  };
}

export function deliveriesOf(counts: Counts): DeliveryCounts {
  const {
    pending = 0,
    dead_lettered = 0,
    cancelled = 0,
    replays_delivered = 0,
    replays_dead_lettered = 0,
  } = counts;
  return {
    delivered: new Histogram(counts, COUNTER_PREFIX.wait).size + replays_delivered,
    pending,
    dead_lettered: dead_lettered + replays_dead_lettered,
    cancelled,
  };
}

export function figuresOf(counts: Counts): Figures {
  const { overdue = 0, dead_lettered = 0, outstanding = 0 } = counts;
  const deliveries = deliveriesOf(counts);
  const attempts = attemptCountsOf(counts);
  const waits = new Histogram(counts, COUNTER_PREFIX.wait);
  return {
    deliveries,
    // The two come from separate queries, between which a delivery can be dead-lettered.
    outstanding_dead_letters: Math.min(outstanding, deliveries.dead_lettered),
    attempts,
    success_rate: ratioOf(attempts.succeeded, attempts.succeeded + attempts.failed),
    latency_ms: percentilesOf(new Histogram(counts, COUNTER_PREFIX.latency)),
    time_to_deliver_ms: percentilesOf(waits),
    delivered_within_30s: ratioOf(waits.within30s, waits.size + dead_lettered + overdue),
  };
}
