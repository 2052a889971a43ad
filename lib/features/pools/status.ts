import type { Pool } from "@/lib/contract/schemas/pool";
import {
  fallbackOf,
  assignedPoolOf,
  knownPools,
  servingPool,
  type TenantPlacement,
} from "@/lib/pipeline/delivery/placement/pool-assignment";
import {
  readPoolLayout,
  type PoolLayoutWithWorkers,
} from "@/lib/pipeline/delivery/placement/read-pool-layout";
import { sql, type Sql } from "@/lib/platform/database/database";

/** Excludes expired leases, because only a running worker would revoke them. */
export async function readLiveLayout(db: Sql): Promise<PoolLayoutWithWorkers> {
  const layout = await readPoolLayout(db);
  const workers = layout.workers.filter(({ expired }) => !expired);
  return { ...layout, workers, live: new Set(workers.map(({ pool }) => pool)) };
}

/** Covers every pool that a worker, tenant, fallback or canary refers to, plus `extraNames`. */
export async function readPoolStatuses(db: Sql, ...extraNames: string[]): Promise<Pool[]> {
  const layout = await readLiveLayout(db);
  const groups = await db.query<TenantPlacement & { size: number }>(
    sql`SELECT tier, pool, count(*)::int AS size FROM tenants WHERE external_id IS NOT NULL GROUP BY 1, 2`,
  );
  const names = [
    ...knownPools(layout),
    ...layout.fallbacks.values(),
    ...groups.map(({ pool }) => pool),
    ...extraNames,
  ];
  return [...new Set(names.filter((name) => name !== null))].sort().map((name) => ({
    name,
    fallback: fallbackOf(layout, name),
    workers: layout.workers.filter(({ pool }) => pool === name).length,
    tenants: groups
      .filter((group) => assignedPoolOf(layout, group) === name)
      .reduce((sum, { size }) => sum + size, 0),
    served_by: servingPool(layout, name),
  }));
}
