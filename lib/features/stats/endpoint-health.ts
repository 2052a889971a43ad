import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { presentEndpoint } from "@/lib/features/endpoints/present";
import { WITH_RELATIONS } from "@/lib/features/endpoints/store";
import { service } from "@/lib/features/common/service";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { presentHealth, rank, healthSummaryOf } from "./ranking";
import { emptySeries, readSeries } from "./read-rollups";
import { readRecentAttempts } from "./recent-attempts";
import { TimeBuckets } from "./time-buckets";
import { readEndpointSnapshots, type EndpointSnapshot } from "./endpoint-snapshots";

const snapshotCache = new SlowQueryCache<EndpointSnapshot[]>();

export const listEndpointHealth = service(operations.stats.endpoints, async (query, { actor }, context) => {
  const { db } = context;
  const { id: tenantId } = await resolveTenant(db, actor, query.tenant);
  const buckets = TimeBuckets.ofLast(query.period, Date.now());
  const notDeleted = { tenantId, deletedAt: null };
  const [endpoints, attempts, snapshots] = await Promise.all([
    db.prisma.endpoint.findMany({ where: notDeleted, select: { id: true }, orderBy: { id: "desc" } }),
    readRecentAttempts(db, query.period, tenantId),
    snapshotCache.get(String(tenantId), () => readEndpointSnapshots(db, tenantId)),
  ]);
  const byEndpoint = new Map(snapshots.map((snapshot) => [snapshot.endpointId, [snapshot]]));

  const requestedIds = query.endpoint_ids?.split(",").map(uuidOf);
  const { rows, allAttempts, ...page } = rank(
    endpoints.map(({ id }) => healthSummaryOf(id, attempts, byEndpoint.get(id))),
    query,
    ({ id }) => requestedIds?.includes(id) ?? true,
  );
  const endpointIds = rows.map(({ id }) => id);
  const [series, records] = await Promise.all([
    readSeries(db, buckets, { by: "endpoint", tenantIds: [tenantId], endpointIds }),
    db.prisma.endpoint.findMany({
      where: { ...notDeleted, id: { in: endpointIds } },
      include: WITH_RELATIONS,
    }),
  ]);
  const data = rows.flatMap((row) => {
    const record = records.find(({ id, tenant }) => id === row.id && tenant?.externalId);
    if (!record) return [];
    const { id, ...endpoint } = presentEndpoint(context, record, actor);
    const health = presentHealth(row, series.get(row.id) ?? emptySeries(buckets), allAttempts);
    return { endpoint_id: id, ...endpoint, ...health };
  });
  return { ...buckets.present(), ...page, data };
});
