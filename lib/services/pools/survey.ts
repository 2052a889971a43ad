import type { Pool } from "@/lib/contract/schemas/placement";
import { fallbackOf, homeOf, knownPools, servingPool, type Placed } from "@/lib/engine/policy/placement";
import { readLayout, type StaffedLayout } from "@/lib/engine/pools/layout";
import { sql, type Sql } from "@/lib/infra/database/database";

/** With no worker running, nobody revokes an expired lease, so it is left out here. */
export async function readWorkingLayout(db: Sql): Promise<StaffedLayout> {
  const layout = await readLayout(db);
  const workers = layout.workers.filter(({ expired }) => !expired);
  return { ...layout, workers, live: new Set(workers.map(({ pool }) => pool)) };
}

/** Every pool that anything names, and `also`. */
export async function surveyPools(db: Sql, ...also: string[]): Promise<Pool[]> {
  const layout = await readWorkingLayout(db);
  const groups = await db.query<Placed & { size: number }>(
    sql`SELECT tier, pool, count(*)::int AS size FROM tenants WHERE external_id IS NOT NULL GROUP BY 1, 2`,
  );
  const names = [
    ...knownPools(layout),
    ...layout.fallbacks.values(),
    ...groups.map(({ pool }) => pool),
    ...also,
  ];
  return [...new Set(names.filter((name) => name !== null))].sort().map((name) => ({
    name,
    fallback: fallbackOf(layout, name),
    workers: layout.workers.filter(({ pool }) => pool === name).length,
    tenants: groups
      .filter((group) => homeOf(layout, group) === name)
      .reduce((sum, { size }) => sum + size, 0),
    served_by: servingPool(layout, name),
  }));
}
