import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import type { Counts } from "@/lib/engine/rollups/counts";
import { resolveTenant } from "@/lib/services/access/tenant-scope";
import { presentEndpoint } from "@/lib/services/endpoints/present";
import { WITH_RELATIONS } from "@/lib/services/endpoints/record";
import { service } from "@/lib/services/service";
import { CostlyReads } from "./costly-reads";
import { presentHealth, rank, vitalsOf } from "./ranking";
import { emptySeries, readAttempts, readSeries, type Owner } from "./read-rollups";
import { Steps } from "./steps";
import { surveyEndpoints, type Standing } from "./survey";

const attemptReads = new CostlyReads<Map<Owner, Counts>>();
const surveys = new CostlyReads<Standing[]>();

export const listEndpointHealth = service(operations.stats.endpoints, async (query, { actor }, context) => {
  const { db } = context;
  const { id: tenantId } = await resolveTenant(db, actor, query.tenant);
  const steps = Steps.ofLast(query.period, Date.now());
  const live = { tenantId, deletedAt: null };
  const selection = { by: "endpoint" as const, tenantIds: [tenantId] };
  const [endpoints, attempts, standings] = await Promise.all([
    db.prisma.endpoint.findMany({ where: live, select: { id: true }, orderBy: { id: "desc" } }),
    attemptReads.get(`${tenantId} ${query.period}`, () => readAttempts(db, steps, selection)),
    surveys.get(String(tenantId), () => surveyEndpoints(db, tenantId)),
  ]);
  const byEndpoint = new Map(standings.map((standing) => [standing.endpointId, [standing]]));

  const named = query.endpoint_ids?.split(",").map(uuidOf);
  const { rows, allAttempts, ...page } = rank(
    endpoints.map(({ id }) => vitalsOf(id, attempts.get(id), byEndpoint.get(id))),
    query,
    ({ id }) => named?.includes(id) ?? true,
  );
  const endpointIds = rows.map(({ id }) => id);
  const [series, records] = await Promise.all([
    readSeries(db, steps, { ...selection, endpointIds }),
    db.prisma.endpoint.findMany({ where: { ...live, id: { in: endpointIds } }, include: WITH_RELATIONS }),
  ]);
  const data = rows.flatMap((row) => {
    const record = records.find(({ id, tenant }) => id === row.id && tenant?.externalId);
    if (!record) return [];
    const { id, ...endpoint } = presentEndpoint(context, record, actor);
    const health = presentHealth(row, series.get(row.id) ?? emptySeries(steps), allAttempts);
    return { endpoint_id: id, ...endpoint, ...health };
  });
  return { ...steps.present(), ...page, data };
});
