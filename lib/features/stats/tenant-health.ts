import { operations } from "@/lib/contract/operations";
import type { TenantHealth } from "@/lib/contract/schemas/stats";
import type { Counts } from "@/lib/pipeline/rollups/counts";
import { sql } from "@/lib/platform/database/database";
import { service } from "@/lib/features/common/service";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { presentHealth, rank, healthSummaryOf } from "./ranking";
import { emptySeries, readAttemptCounts, readSeries, type RollupOwnerId } from "./read-rollups";
import { TimeBuckets } from "./time-buckets";
import { readEndpointSnapshots, type EndpointSnapshot } from "./endpoint-snapshots";

const attemptReads = new SlowQueryCache<Map<RollupOwnerId, Counts>>();
const surveys = new SlowQueryCache<EndpointSnapshot[]>();

export const listTenantHealth = service(operations.stats.tenants, async (query, _caller, { db }) => {
  const steps = TimeBuckets.ofLast(query.period, Date.now());
  const [tenants, attempts, standings] = await Promise.all([
    db.query<Pick<TenantHealth, "tenant" | "name" | "status"> & { id: number }>(
      sql`SELECT id, external_id AS tenant, name, status FROM tenants WHERE external_id IS NOT NULL ORDER BY id DESC`,
    ),
    attemptReads.get(query.period, () => readAttemptCounts(db, steps, { by: "tenant" })),
    surveys.get("", () => readEndpointSnapshots(db)),
  ]);
  const byTenant = new Map(tenants.map(({ id }): [number, EndpointSnapshot[]] => [id, []]));
  for (const standing of standings) byTenant.get(standing.tenantId)?.push(standing);

  const sought = query.search?.trim().toLowerCase() ?? "";
  const { rows, allAttempts, ...page } = rank(
    tenants.map(({ id, ...who }) =>
      Object.assign(healthSummaryOf(id, attempts.get(id), byTenant.get(id)), { who }),
    ),
    query,
    ({ who }) => [who.tenant, who.name].some((name) => name.toLowerCase().includes(sought)),
  );
  const series = await readSeries(db, steps, { by: "tenant", tenantIds: rows.map(({ id }) => id) });
  const data = rows.map((row) => ({
    ...row.who,
    failing_endpoints: row.failingEndpoints,
    disabled_endpoints: row.disabledEndpoints,
    ...presentHealth(row, series.get(row.id) ?? emptySeries(steps), allAttempts),
  }));
  return { ...steps.present(), ...page, data };
});
