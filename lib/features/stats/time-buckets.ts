import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { floorTo, GRAINS, type Grain } from "@/lib/pipeline/rollups/grains";

const STEPS_MS = [MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS, HOUR_MS, 3 * HOUR_MS, 6 * HOUR_MS, DAY_MS];

const grainFor = (stepMs: number) => GRAINS.findLast(({ ms }) => ms <= stepMs)!;

/** A time range divided into equal buckets. */
export class TimeBuckets {
  readonly grain: Grain;
  readonly since: number;
  readonly until: number;
  readonly count: number;

  /** Widens the range to whole buckets. */
  constructor(
    since: number,
    until: number,
    readonly stepMs: number,
  ) {
    this.grain = grainFor(stepMs);
    this.since = floorTo(since, stepMs);
    this.count = Math.ceil((until - this.since) / stepMs);
    this.until = this.startOf(this.count);
  }

  /** The smallest buckets that fit a chart and whose grain has not expired. */
  static forChart(since: number, until: number, now: number): TimeBuckets {
    const steps = STEPS_MS.filter((stepMs) => now - since <= grainFor(stepMs).reachMs);
    return TimeBuckets.finest(since, until, steps);
  }

  /** The smallest buckets that fit a chart. */
  static finest(since: number, until: number, stepsMs = STEPS_MS): TimeBuckets {
    return new TimeBuckets(since, until, stepsMs.find((stepMs) => (until - since) / stepMs <= 75) ?? DAY_MS);
  }

  /** The last hour or day, including the current bucket. */
  static ofLast(period: "hour" | "day", now: number): TimeBuckets {
    return period === "hour"
      ? new TimeBuckets(now - HOUR_MS, now + 1, 5 * MINUTE_MS)
      : new TimeBuckets(now - DAY_MS, now + 1, HOUR_MS);
  }

  get key(): string {
    return `${this.since} ${this.until} ${this.stepMs}`;
  }

  startOf(index: number): number {
    return this.since + index * this.stepMs;
  }

  indexAt(timeMs: number): number {
    return Math.floor((timeMs - this.since) / this.stepMs);
  }

  map<Value>(valueOf: (index: number) => Value): Value[] {
    return Array.from({ length: this.count }, (_, index) => valueOf(index));
  }

  present() {
    return { since: isoTime(this.since), until: isoTime(this.until), step_s: this.stepMs / 1000 };
  }
}

export const isoTime = (timeMs: number) => new Date(timeMs).toISOString();
