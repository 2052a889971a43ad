import { formatDuration } from "@/components/patterns/format";
import { DAY_MS } from "@/lib/contract/durations";

export const NO_VALUE = "–";

export interface Span {
  since: string;
  until: string;
}

/** Never rounded to 100% or 0%, which would hide a failure or a success. */
export function formatShare(share: number | null): string {
  if (share === null) return NO_VALUE;
  if (share > 0 && share < 0.001) return "<0.1%";
  const digits = share > 0.99 ? 100 : 10;
  return `${Math.floor(share * 100 * digits + 1e-6) / digits}%`;
}

export const formatLatency = (ms: number | null | undefined) => (ms == null ? NO_VALUE : formatDuration(ms));

export const formatAge = (time: string) => formatDuration(Math.max(Date.now() - Date.parse(time), 1000));

export const formatCompact = (count: number) => count.toLocaleString("en", { notation: "compact" });

const lengthOf = ({ since, until }: Span) => Date.parse(until) - Date.parse(since);

const clock = (time: string) =>
  new Date(time).toLocaleTimeString("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

const day = (time: string, timeZone?: string) =>
  new Date(time).toLocaleDateString("en", { month: "short", day: "numeric", timeZone });

/** Daily buckets are UTC days. Shorter buckets are shown in the user's time zone. */
export const formatBucket = (bucket: Span) =>
  lengthOf(bucket) >= DAY_MS
    ? `${day(bucket.since, "UTC")} (UTC)`
    : `${day(bucket.since)}, ${clock(bucket.since)}–${clock(bucket.until)}`;

/** Axis labels by bucket start. Over several days, only each day's first bucket has a label. */
export function axisLabels(buckets: Span[]): Map<string, string> {
  // The first and last buckets may be cut short.
  const bucketMs = Math.max(...buckets.map(lengthOf));
  if (bucketMs * buckets.length <= 2 * DAY_MS && bucketMs < DAY_MS) {
    const every = buckets.length > 30 ? 5 : 1;
    const round = buckets.filter(({ since }) => (Date.parse(since) / bucketMs) % every === 0);
    return new Map(round.map(({ since }) => [since, clock(since)]));
  }
  const days = buckets.map(
    ({ since }) => [since, day(since, bucketMs >= DAY_MS ? "UTC" : undefined)] as const,
  );
  return new Map(
    days.filter(([, name], index) => bucketMs >= DAY_MS || (index > 0 && name !== days[index - 1]![1])),
  );
}
