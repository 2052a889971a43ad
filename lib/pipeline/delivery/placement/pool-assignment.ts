import { DEFAULT_POOL } from "@/lib/contract/schemas/pool";

/** What decides which pool sends for a tenant. */
export interface TenantPlacement {
  tier: string;
  pool: string | null;
}

export interface PoolLayout {
  /** The pools that have a worker. */
  live: ReadonlySet<string>;
  /** Only fallbacks that an admin has set. */
  fallbacks: ReadonlyMap<string, string | null>;
  /** Null unless a canary is running. */
  canary: { pool: string; tiers: string[] } | null;
}

export const fallbackOf = ({ fallbacks }: PoolLayout, pool: string) => fallbacks.get(pool) ?? null;

/** A canary with no worker gets no tenants, whatever its pool's fallback is. */
export const liveCanary = ({ canary, live }: PoolLayout) => (canary && live.has(canary.pool) ? canary : null);

export function assignedPoolOf(layout: PoolLayout, { tier, pool }: TenantPlacement): string {
  const canary = liveCanary(layout);
  return pool ?? (canary?.tiers.includes(tier) ? canary.pool : DEFAULT_POOL);
}

/** The pool that does the work of `assigned` now: the first along its fallbacks that has a worker, if any. */
export function servingPool(layout: PoolLayout, assigned: string): string | null {
  const tried = new Set<string>();
  for (
    let pool: string | null = assigned;
    pool !== null && !tried.has(pool);
    pool = fallbackOf(layout, pool)
  ) {
    if (layout.live.has(pool)) return pool;
    tried.add(pool);
  }
  return null;
}

/** A pool that is not among these has neither a worker nor a fallback, so no pool serves it. */
export const knownPools = ({ live, fallbacks }: PoolLayout) =>
  [...new Set([DEFAULT_POOL, ...live, ...fallbacks.keys()])].sort();
