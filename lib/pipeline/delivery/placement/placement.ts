import { isDeepStrictEqual } from "node:util";
import { DEFAULT_POOL } from "@/lib/contract/schemas/pool";
import { isUnresponsive } from "./load-balancing";
import { assignedPoolOf, knownPools, liveCanary, servingPool, type TenantPlacement } from "./pool-assignment";
import { sql, type Statement } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";
import { readPoolLayout, type PoolLayoutWithWorkers } from "./read-pool-layout";

/**
 * A worker's view of which lanes belong to its pool, refreshed before each sweep. Two workers' views can differ
 * briefly. That only delays a lane, since the lane's row ensures that it has a single owner.
 */
export class Placement {
  /** Whether a row of `lanes` belongs to this pool. */
  servesLane: Statement = sql`false`;

  private layout: PoolLayoutWithWorkers = {
    workers: [],
    live: new Set(),
    fallbacks: new Map(),
    canary: null,
  };
  /** A lane's wake-up is forwarded once for each refresh, or two workers that disagree would forward it back and forth. */
  private readonly forwarded = new Set<string>();

  constructor(private readonly runtime: Runtime) {}

  /** Returns whether this pool's lanes have changed. */
  async refresh(): Promise<boolean> {
    const layout = await readPoolLayout(this.runtime.db);
    this.layout = { ...layout, live: new Set(layout.live).add(this.pool) };
    this.forwarded.clear();
    const before = this.servesLane;
    this.servesLane = this.condition();
    return !isDeepStrictEqual([before.text, before.values], [this.servesLane.text, this.servesLane.values]);
  }

  serves(tenant: TenantPlacement): boolean {
    return this.poolFor(tenant) === this.pool;
  }

  peersInPool<Peer extends { id: string }>(peers: Peer[]): Peer[] {
    const ids = new Set(this.workersOf(this.pool).map(({ id }) => id));
    return peers.filter(({ id }) => ids.has(id));
  }

  /** The worker to wake for an unowned lane that belongs to another pool. */
  workerToWakeFor(lane: TenantPlacement & { id: string }): string | undefined {
    const pool = this.poolFor(lane);
    if (pool === this.pool || this.forwarded.has(lane.id)) return undefined;
    this.forwarded.add(lane.id);
    const workers = this.workersOf(pool).filter(({ silentMs }) => !isUnresponsive(silentMs));
    return workers[Math.floor(Math.random() * workers.length)]?.id;
  }

  private get pool(): string {
    return this.runtime.settings.pool;
  }

  private poolFor(tenant: TenantPlacement): string | null {
    return servingPool(this.layout, assignedPoolOf(this.layout, tenant));
  }

  private workersOf(pool: string | null) {
    return this.layout.workers.filter((worker) => worker.pool === pool);
  }

  private condition(): Statement {
    const served = knownPools(this.layout).filter(
      (assigned) => servingPool(this.layout, assigned) === this.pool,
    );
    const { pool, tiers } = liveCanary(this.layout) ?? { pool: DEFAULT_POOL, tiers: [] };
    return sql`(
      SELECT coalesce(pool, CASE WHEN tier = ANY(${tiers}::text[]) THEN ${pool}::text ELSE ${DEFAULT_POOL}::text END)
        = ANY(${served}::text[])
      FROM tenants WHERE id = (SELECT tenant_id FROM endpoints WHERE id = lanes.endpoint_id)
    )`;
  }
}
