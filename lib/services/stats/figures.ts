import type { Figures } from "@/lib/contract/schemas/stats";
import { addTo, FAMILY, Histogram, type Counts } from "@/lib/engine/rollups/counts";

export const sumOf = (series: Counts[]) => series.reduce(addTo, {});

export const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : null);

export const attemptsOf = ({ succeeded = 0, failed = 0 }: Counts) => ({ succeeded, failed });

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
  const attempts = attemptsOf(counts);
  const waits = new Histogram(counts, FAMILY.wait);
  return {
    deliveries: { delivered: waits.size, pending, dead_lettered, cancelled },
    attempts,
    success_rate: shareOf(attempts.succeeded, attempts.succeeded + attempts.failed),
    latency_ms: percentilesOf(new Histogram(counts, FAMILY.latency)),
    time_to_deliver_ms: percentilesOf(waits),
    delivered_within_30s: shareOf(waits.within30s, waits.size + dead_lettered + overdue),
  };
}
