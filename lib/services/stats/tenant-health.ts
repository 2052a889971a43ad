import { operations } from "@/lib/contract/operations";
import type { TenantHealth } from "@/lib/contract/schemas/stats";
import type { Counts } from "@/lib/engine/rollups/counts";
import { sql } from "@/lib/infra/database/database";
import { service } from "@/lib/services/service";
import { CostlyReads } from "./costly-reads";
import { presentHealth, rank, vitalsOf } from "./ranking";
import { emptySeries, readAttempts, readSeries, type Owner } from "./read-rollups";
import { Steps } from "./steps";
import { surveyEndpoints, type Standing } from "./survey";

const attemptReads = new CostlyReads<Map<Owner, Counts>>();
const surveys = new CostlyReads<Standing[]>();

export const listTenantHealth = service(operations.stats.tenants, async (query, _caller, { db }) => {
  const steps = Steps.ofLast(query.period, Date.now());
  const [tenants, attempts, standings] = await Promise.all([
    db.query<Pick<TenantHealth, "tenant" | "name" | "status"> & { id: number }>(
      sql`SELECT id, external_id AS tenant, name, status FROM tenants WHERE external_id IS NOT NULL ORDER BY id DESC`,
    ),
    attemptReads.get(query.period, () => readAttempts(db, steps, { by: "tenant" })),
    surveys.get("", () => surveyEndpoints(db)),
  ]);
  const byTenant = new Map(tenants.map(({ id }): [number, Standing[]] => [id, []]));
  for (const standing of standings) byTenant.get(standing.tenantId)?.push(standing);

  const sought = query.search?.trim().toLowerCase() ?? "";
  const { rows, allAttempts, ...page } = rank(
    tenants.map(({ id, ...who }) => Object.assign(vitalsOf(id, attempts.get(id), byTenant.get(id)), { who })),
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
