import { DAY_MS } from "@/lib/contract/durations";
import { invalidField, notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { errorCountsOf } from "@/lib/pipeline/rollups/counts";
import { GRAINS } from "@/lib/pipeline/rollups/grains";
import type { Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { service } from "@/lib/features/common/service";
import { figuresOf, sumCounts } from "./figures";
import { seriesOf, type StatsScope } from "./series";
import { isoTime, TimeBuckets } from "./time-buckets";

type Query = InputOf<typeof operations.stats.get>;

export const getStats = service(operations.stats.get, async (query, { actor }, { db }) => {
  const steps = stepsOf(query, Date.now());
  const series = await seriesOf(db, steps, await subjectOf(db, actor, query));
  const total = sumCounts(series);
  return {
    ...steps.present(),
    totals: figuresOf(total),
    errors: errorCountsOf(total),
    series: series.map((counts, step) => ({
      since: isoTime(steps.startOf(step)),
      until: isoTime(steps.startOf(step + 1)),
      ...figuresOf(counts),
    })),
  };
});

function stepsOf(query: Query, now: number): TimeBuckets {
  const until = Math.min(query.until ? Date.parse(query.until) : Infinity, now + 1);
  const since = query.since ? Date.parse(query.since) : until - DAY_MS;
  if (since >= until)
    throw invalidField("since", "Give a time that is before `until` and not in the future.");
  if (now - since > GRAINS.at(-1)!.reachMs) {
    throw invalidField("since", `Figures are kept for ${LIMITS.statsDays} days. Give a later time.`);
  }
  return TimeBuckets.forChart(since, until, now);
}

async function subjectOf(db: Store, actor: Actor, query: Query): Promise<StatsScope> {
  const { endpoint_id, event_type: eventType } = query;
  const tenantId = await tenantIdFilter(db, actor, query.tenant);
  if (endpoint_id) {
    // A deleted endpoint's deliveries stay in the log, and so do its figures.
    const endpoint = await db.prisma.endpoint.findUnique({
      where: { id: uuidOf(endpoint_id), tenantId, tenant: { externalId: { not: null } } },
      select: { id: true, tenantId: true },
    });
    if (!endpoint) throw notFound("endpoint", endpoint_id);
    return { tenantId: endpoint.tenantId, endpointId: endpoint.id, eventType };
  }
  if (eventType && tenantId === undefined) {
    throw invalidField(
      "event_type",
      "Event types are counted for each tenant. Name a tenant or an endpoint too.",
    );
  }
  return { tenantId, eventType };
}
