import { DAY_MS } from "@/lib/contract/durations";
import { invalidField, notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { errorsOf } from "@/lib/engine/rollups/counts";
import { GRAINS } from "@/lib/engine/rollups/grains";
import type { Store } from "@/lib/infra/database/database";
import type { Actor } from "@/lib/services/access/actor";
import { listedTenantId } from "@/lib/services/access/tenant-scope";
import { service } from "@/lib/services/service";
import { figuresOf, sumOf } from "./figures";
import { seriesOf, type Subject } from "./series";
import { isoTime, Steps } from "./steps";

type Query = InputOf<typeof operations.stats.get>;

export const getStats = service(operations.stats.get, async (query, { actor }, { db }) => {
  const steps = stepsOf(query, Date.now());
  const series = await seriesOf(db, steps, await subjectOf(db, actor, query));
  const total = sumOf(series);
  return {
    ...steps.present(),
    totals: figuresOf(total),
    errors: errorsOf(total),
    series: series.map((counts, step) => ({
      since: isoTime(steps.startOf(step)),
      until: isoTime(steps.startOf(step + 1)),
      ...figuresOf(counts),
    })),
  };
});

function stepsOf(query: Query, now: number): Steps {
  const until = Math.min(query.until ? Date.parse(query.until) : Infinity, now + 1);
  const since = query.since ? Date.parse(query.since) : until - DAY_MS;
  if (since >= until)
    throw invalidField("since", "Give a time that is before `until` and not in the future.");
  if (now - since > GRAINS.at(-1)!.reachMs) {
    throw invalidField("since", `Figures are kept for ${LIMITS.statsDays} days. Give a later time.`);
  }
  return Steps.forChart(since, until, now);
}

async function subjectOf(db: Store, actor: Actor, query: Query): Promise<Subject> {
  const { endpoint_id, event_type: eventType } = query;
  const tenantId = await listedTenantId(db, actor, query.tenant);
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
