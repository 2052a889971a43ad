import { LRUCache } from "lru-cache";

/** A query that is faster than this is not cached. */
const SLOW_MS = 50;
/** For each millisecond that a query took: how long its result is fresh, and how long it stays cached. */
const FRESH_PER_MS = 20;
const TTL_PER_MS = 100;
const MAX_TTL_MS = 30_000;

interface Entry<Value> {
  value: Value;
  freshUntil: number;
}

/**
 * Caches the results of queries that grow with the backlog or the number of tenants, so that watching an overloaded
 * system adds little to its load. A stale result is served while the query runs again.
 */
export class SlowQueryCache<Value extends object> {
  private readonly cache = new LRUCache<string, Entry<Value>>({
    max: 100,
    ttl: MAX_TTL_MS,
    ttlAutopurge: true,
  });
  private readonly running = new Map<string, Promise<Value>>();

  async get(key: string, read: () => Promise<Value>): Promise<Value> {
    const entry = this.cache.get(key);
    if (entry && performance.now() < entry.freshUntil) return entry.value;
    const next = this.running.get(key) ?? this.start(key, read);
    if (!entry) return next;
    // The next caller then runs the query and sees the error.
    next.catch(() => this.cache.delete(key));
    return entry.value;
  }

  private start(key: string, read: () => Promise<Value>): Promise<Value> {
    const startedAt = performance.now();
    const running = read()
      .then((value) => {
        const durationMs = performance.now() - startedAt;
        const entry = { value, freshUntil: performance.now() + durationMs * FRESH_PER_MS };
        if (durationMs < SLOW_MS) this.cache.delete(key);
        else this.cache.set(key, entry, { ttl: Math.min(Math.ceil(durationMs) * TTL_PER_MS, MAX_TTL_MS) });
        return value;
      })
      .finally(() => this.running.delete(key));
    this.running.set(key, running);
    return running;
  }
}
