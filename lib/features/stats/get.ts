import { DAY_MS } from "@/lib/contract/durations";
import { invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { errorCountsOf } from "@/lib/pipeline/rollups/counts";
import { GRAINS } from "@/lib/pipeline/rollups/grains";
import { service } from "@/lib/features/common/service";
import { figuresOf, sumCounts } from "./figures";
import { scopeOf } from "./scope";
import { seriesOf } from "./series";
import { isoTime, TimeBuckets } from "./time-buckets";

type Query = InputOf<typeof operations.stats.get>;

export const getStats = service(operations.stats.get, async (query, { actor }, { db }) => {
  const buckets = bucketsOf(query, Date.now());
  const series = await seriesOf(db, buckets, await scopeOf(db, actor, query));
  const total = sumCounts(series);
  return {
    ...buckets.present(),
    totals: figuresOf(total),
    errors: errorCountsOf(total),
    series: series.map((counts, index) => ({
      since: isoTime(buckets.startOf(index)),
      until: isoTime(buckets.startOf(index + 1)),
      ...figuresOf(counts),
    })),
  };
});

function bucketsOf(query: Query, now: number): TimeBuckets {
  const until = Math.min(query.until ? Date.parse(query.until) : Infinity, now + 1);
  const since = query.since ? Date.parse(query.since) : until - DAY_MS;
  if (since >= until)
    throw invalidField("since", "The `since` time must be before `until` and not in the future.");
  if (now - since > GRAINS.at(-1)!.reachMs) {
    throw invalidField("since", `Statistics are kept for ${LIMITS.statsDays} days. Use a later time.`);
  }
  return TimeBuckets.forChart(since, until, now);
}
