import type { Sent } from "./load/traffic";
import { percentile } from "./percentile";
import type { Arrivals } from "./receiver/receiver";
import { formatNumber } from "./table";

/** From the start of a publish to the arrival of the whole request. */
export interface Latency {
  p50Ms: number;
  p99Ms: number;
}

export function latencyOf(sent: Sent[], { ids, times }: Arrivals): Latency {
  const publishedAt = new Map(sent.map(({ id, at }) => [id, at]));
  const latencies = ids.flatMap((id, n) => (publishedAt.has(id) ? times[n]! - publishedAt.get(id)! : []));
  return {
    p50Ms: percentile(latencies, 50),
    p99Ms: percentile(latencies, 99),
  };
}

export const formatLatency = ({ p50Ms, p99Ms }: Latency) =>
  `p50 ${formatNumber(p50Ms)} ms, p99 ${formatNumber(p99Ms)} ms`;
