type Labels = Record<string, string>;

export interface Series {
  labels: Labels;
  value: number;
  /** For the parts of a histogram. */
  metricName?: string;
}

/** A metric's value at scrape time. Until then, counts are plain numbers: prom-client hashes labels for every count. */
export interface Metric {
  name: `hookhaul_${string}`;
  help: string;
  type: "counter" | "gauge" | "histogram";
  values: Series[];
}

export const gauge = (name: Metric["name"], help: string, values: Series[] | number): Metric => ({
  name,
  help,
  type: "gauge",
  values: typeof values === "number" ? [{ labels: {}, value: values }] : values,
});

/** Every outcome starts at 0, since `rate` misses the first count of a series that did not exist. */
export const zeroCounters = <Outcome extends string>(outcomes: readonly Outcome[]) =>
  Object.fromEntries(outcomes.map((outcome) => [outcome, 0])) as Record<Outcome, number>;

export const byOutcome = (counts: Record<string, number>, labels?: Labels): Series[] =>
  Object.entries(counts).map(([outcome, value]) => ({ labels: { outcome, ...labels }, value }));

const BOUNDS_MS = Float64Array.of(
  5,
  10,
  25,
  50,
  100,
  250,
  500,
  1e3,
  2500,
  5e3,
  1e4,
  3e4,
  6e4,
  3e5,
  36e5,
  Infinity,
);

export class DurationHistogram {
  private readonly counts = new Float64Array(BOUNDS_MS.length);
  private totalMs = 0;

  /** Clocks of two machines can make a short time negative. */
  add(ms: number): void {
    let bucket = 0;
    while (ms > BOUNDS_MS[bucket]!) bucket++;
    this.counts[bucket]!++;
    if (ms > 0) this.totalMs += ms;
  }

  series(name: string, labels: Labels): Series[] {
    let count = 0;
    const buckets = [...BOUNDS_MS].map((ms, bucket) => ({
      metricName: `${name}_bucket`,
      labels: { ...labels, le: ms === Infinity ? "+Inf" : String(ms / 1000) },
      value: (count += this.counts[bucket]!),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: this.totalMs / 1000 },
      { metricName: `${name}_count`, labels, value: count },
    ];
  }
}
