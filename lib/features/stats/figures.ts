import type { Figures } from "@/lib/contract/schemas/stats";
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

export function figuresOf(counts: Counts): Figures {
  const { pending = 0, overdue = 0, dead_lettered = 0, cancelled = 0 } = counts;
  const attempts = attemptCountsOf(counts);
  const waits = new Histogram(counts, COUNTER_PREFIX.wait);
  return {
    deliveries: { delivered: waits.size, pending, dead_lettered, cancelled },
    attempts,
    success_rate: ratioOf(attempts.succeeded, attempts.succeeded + attempts.failed),
    latency_ms: percentilesOf(new Histogram(counts, COUNTER_PREFIX.latency)),
    time_to_deliver_ms: percentilesOf(waits),
    delivered_within_30s: ratioOf(waits.within30s, waits.size + dead_lettered + overdue),
  };
}
