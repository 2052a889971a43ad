import { LRUCache } from "lru-cache";
import type { Queues } from "@/lib/platform/queues/queues";

const PATIENCE_MS = 250;

interface Window {
  used: number;
  endsAt: number;
}

/**
 * Counts uses in fixed windows. Each process keeps a count of its own and raises it to the one in Redis whenever that
 * answers, so that without Redis a limit still holds for each process.
 */
export class FixedWindowCounter {
  private readonly windows = new LRUCache<string, Window>({ max: 100_000 });
  /** Set while a command is overdue, so that nobody else waits for a frozen Redis. */
  private stalled = false;

  constructor(private readonly queues: Queues) {}

  /** Without `wait`, gives what is known so far, which can lag other processes by one trip to Redis. */
  async count(name: string, windowMs: number, { wait }: { wait: boolean }) {
    let window = this.windows.get(name);
    if (!window || window.endsAt <= Date.now()) {
      this.windows.set(name, (window = { used: 0, endsAt: Date.now() + windowMs }));
    }
    const known = ++window.used;
    const shared = this.share(name, windowMs, window);
    const used = Math.max(known, (wait && (await shared)) || 0);
    return { used, resetS: Math.max(1, Math.ceil((window.endsAt - Date.now()) / 1000)) };
  }

  takeBack(name: string, windowMs: number): void {
    const window = this.windows.get(name);
    if (window?.used) window.used--;
    const { redis, prefix } = this.queues;
    if (this.stalled || redis.status !== "ready") return;
    const key = `${prefix}:limit:${name}`;
    redis
      .multi()
      .set(key, 1, "PX", windowMs, "NX")
      .decr(key)
      .exec()
      .catch(() => {});
  }

  private share(name: string, windowMs: number, window: Window): Promise<number> | undefined {
    const { redis, prefix } = this.queues;
    if (this.stalled || redis.status !== "ready") return undefined;
    const key = `${prefix}:limit:${name}`;
    return new Promise((resolve) => {
      const overdue = setTimeout(() => {
        this.stalled = true;
        resolve(0);
      }, PATIENCE_MS);
      const settle = (used: number) => {
        clearTimeout(overdue);
        this.stalled = false;
        resolve(used);
      };
      redis
        .multi()
        .set(key, 0, "PX", windowMs, "NX")
        .incr(key)
        .pttl(key)
        .exec()
        .then(
          (replies) => {
            const [, used = 0, leftMs = windowMs] = (replies ?? []).map(([, value]) => Number(value ?? 0));
            if (used > 0) {
              window.used = Math.max(window.used, used);
              window.endsAt = Math.min(window.endsAt, Date.now() + leftMs);
            }
            settle(used);
          },
          () => settle(0),
        );
    });
  }
}
