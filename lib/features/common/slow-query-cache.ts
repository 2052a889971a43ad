import { LRUCache } from "lru-cache";

/** A read that is quicker than this is made afresh every time. */
const COSTLY_MS = 50;
/** For each millisecond that a read took: how long its answer is fresh, and how long it is given at all. */
const FRESH_PER_MS = 20;
const KEPT_PER_MS = 100;
const OLDEST_MS = 30_000;

interface Entry<Value> {
  value: Value;
  freshUntil: number;
}

/**
 * Shares the answers of reads that grow with the backlog or the number of tenants, so that watching an overloaded
 * system adds little to its load. An answer that is no longer fresh is still given, while the next one is read.
 */
export class SlowQueryCache<Value extends object> {
  private readonly kept = new LRUCache<string, Entry<Value>>({
    max: 100,
    ttl: OLDEST_MS,
    ttlAutopurge: true,
  });
  private readonly running = new Map<string, Promise<Value>>();

  async get(key: string, read: () => Promise<Value>): Promise<Value> {
    const entry = this.kept.get(key);
    if (entry && performance.now() < entry.freshUntil) return entry.value;
    const next = this.running.get(key) ?? this.start(key, read);
    if (!entry) return next;
    // The caller after this one meets the error itself.
    next.catch(() => this.kept.delete(key));
    return entry.value;
  }

  private start(key: string, read: () => Promise<Value>): Promise<Value> {
    const startedAt = performance.now();
    const running = read()
      .then((value) => {
        const costMs = performance.now() - startedAt;
        const entry = { value, freshUntil: performance.now() + costMs * FRESH_PER_MS };
        if (costMs < COSTLY_MS) this.kept.delete(key);
        else this.kept.set(key, entry, { ttl: Math.min(Math.ceil(costMs) * KEPT_PER_MS, OLDEST_MS) });
        return value;
      })
      .finally(() => this.running.delete(key));
    this.running.set(key, running);
    return running;
  }
}
