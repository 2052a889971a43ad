import { causeName, type AttemptErrorType } from "@/lib/contract/attempt-errors";

/**
 * Counters by name. Since every statistic is made from these, any two rollups can be added up.
 * Besides the plain counters there are three families, whose names are a letter and then a bucket or a cause.
 */
export type Counts = Record<string, number>;

export const COUNTER_PREFIX = { latency: "L", wait: "W", error: "E" } as const;
type Family = (typeof COUNTER_PREFIX)[keyof typeof COUNTER_PREFIX];

/** Buckets grow by 9% each, and one of them ends exactly here. */
export const SLA_TARGET_MS = 30_000;
const BUCKETS_PER_DOUBLING = 8;
const SLA_BUCKET = 15 * BUCKETS_PER_DOUBLING;

function bucketOf(ms: number): number {
  return Math.max(
    Math.ceil(Math.log2(Math.max(ms, 0) / SLA_TARGET_MS) * BUCKETS_PER_DOUBLING) + SLA_BUCKET,
    0,
  );
}

const endOf = (bucket: number) => SLA_TARGET_MS * 2 ** ((bucket - SLA_BUCKET) / BUCKETS_PER_DOUBLING);

export function incrementCount(counts: Counts, name: string, by = 1): void {
  counts[name] = (counts[name] ?? 0) + by;
}

export function addCounts(sum: Counts, counts: Counts): Counts {
  for (const name in counts) incrementCount(sum, name, counts[name]);
  return sum;
}

export interface CountedAttempt {
  durationMs: number;
  httpStatus: number | undefined | null;
  errorType: AttemptErrorType | undefined | null;
}

export function countAttempt(counts: Counts, { durationMs, httpStatus, errorType }: CountedAttempt): void {
  incrementCount(counts, errorType ? "failed" : "succeeded");
  if (errorType) incrementCount(counts, COUNTER_PREFIX.error + causeName(errorType, httpStatus));
  // A connection that is refused at once would make a receiver that is down look fast.
  if (httpStatus || errorType === "timeout")
    incrementCount(counts, COUNTER_PREFIX.latency + bucketOf(durationMs));
}

/** The counter of a delivery that arrived this long after it was first due. */
export const deliveryTimeCounter = (waitMs: number) => COUNTER_PREFIX.wait + bucketOf(waitMs);

/** The counter of a delivery that has ended. Late replays have their own, which no figure about time includes. */
export function endingCounter(status: string, isLateReplay: boolean, waitMs = 0): string {
  if (isLateReplay && status !== "cancelled") return `replays_${status}`;
  return status === "delivered" ? deliveryTimeCounter(waitMs) : status;
}

function membersOf(counts: Counts, family: Family): [string, number][] {
  return Object.entries(counts)
    .filter(([name, count]) => name.startsWith(family) && count > 0)
    .map(([name, count]) => [name.slice(1), count]);
}

/** The causes of failed attempts, most common first. */
export function errorCountsOf(counts: Counts) {
  return membersOf(counts, COUNTER_PREFIX.error)
    .sort(([a, aCount], [b, bCount]) => bCount - aCount || a.localeCompare(b))
    .map(([cause, count]) => ({ cause, count }));
}

export class Histogram {
  readonly size: number;
  private readonly buckets: [number, number][];

  constructor(counts: Counts, family: Family) {
    this.buckets = membersOf(counts, family)
      .map(([bucket, count]): [number, number] => [Number(bucket), count])
      .sort(([a], [b]) => a - b);
    this.size = this.sizeUpTo(Infinity);
  }

  get within30s(): number {
    return this.sizeUpTo(SLA_BUCKET);
  }

  /** The middle of the bucket that holds the percentile, and so within 5% of it. */
  percentileMs(percent: number): number {
    let rank = Math.ceil((this.size * percent) / 100);
    const [bucket] = this.buckets.find(([, count]) => (rank -= count) <= 0)!;
    return Number(endOf(bucket - 0.5).toPrecision(3));
  }

  private sizeUpTo(last: number): number {
    return this.buckets.reduce((size, [bucket, count]) => (bucket <= last ? size + count : size), 0);
  }
}
