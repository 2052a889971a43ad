import { operations } from "@/lib/contract/operations";
import type { TenantHealth } from "@/lib/contract/schemas/stats";
import { sql } from "@/lib/platform/database/database";
import { service } from "@/lib/features/common/service";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { groupBy } from "@/lib/features/common/group-by";
import { presentHealth, rank, healthSummaryOf } from "./ranking";
import { emptySeries, readSeries } from "./read-rollups";
import { readRecentAttempts } from "./recent-attempts";
import { TimeBuckets } from "./time-buckets";
import { readEndpointSnapshots, type EndpointSnapshot } from "./endpoint-snapshots";

const snapshotCache = new SlowQueryCache<EndpointSnapshot[]>();

export const listTenantHealth = service(operations.stats.tenants, async (query, _caller, { db }) => {
  const buckets = TimeBuckets.ofLast(query.period, Date.now());
  const [tenants, attempts, snapshots] = await Promise.all([
    db.query<Pick<TenantHealth, "tenant" | "name" | "status"> & { id: number }>(
      sql`SELECT id, external_id AS tenant, name, status FROM tenants WHERE external_id IS NOT NULL ORDER BY id DESC`,
    ),
    readRecentAttempts(db, query.period),
    snapshotCache.get("", () => readEndpointSnapshots(db)),
  ]);
  const byTenant = groupBy(snapshots, ({ tenantId }) => tenantId);

  const searchText = query.search?.trim().toLowerCase() ?? "";
  const { rows, allAttempts, ...page } = rank(
    tenants.map(({ id, ...fields }) =>
      Object.assign(healthSummaryOf(id, attempts, byTenant.get(id)), { fields }),
    ),
    query,
    ({ fields }) => [fields.tenant, fields.name].some((name) => name.toLowerCase().includes(searchText)),
  );
  const series = await readSeries(db, buckets, { by: "tenant", tenantIds: rows.map(({ id }) => id) });
  const data = rows.map((row) => ({
    ...row.fields,
    failing_endpoints: row.failingEndpoints,
    disabled_endpoints: row.disabledEndpoints,
    ...presentHealth(row, series.get(row.id) ?? emptySeries(buckets), allAttempts),
  }));
  return { ...buckets.present(), ...page, data };
});
