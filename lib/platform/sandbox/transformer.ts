import { LRUCache } from "lru-cache";
import type { Log } from "@/lib/platform/telemetry/log";
import type { Failure, Report, Result, Task } from "./protocol";
import { RESPONSE_TIMEOUT_MS, UNAVAILABLE } from "./sandbox";
import { SandboxPool } from "./sandbox-pool";

const POOL_SIZE = 3;
const QUEUE_TIMEOUT_MS = 20_000;
const LOW_PRIORITY_MS = 60_000;
export const MAX_TRANSFORMATION_MS = QUEUE_TIMEOUT_MS + RESPONSE_TIMEOUT_MS;

/** A slow run takes more CPU time than this, after an allowance for reading a large input. */
const SLOW_RUN_MS = 50;
const INPUT_BYTES_PER_MS = 50_000;

interface QueuedTask {
  task: Task;
  resolve(result: Result): void;
  timeout: NodeJS.Timeout;
}

/**
 * Runs tenants' expressions in sandboxes, round-robin by tenant. A tenant runs one task at a time, so a runaway expression
 * occupies one sandbox of the main pool, once. Its tenant then uses the low-priority sandbox.
 */
export class Transformer {
  /** In round-robin order: a map keeps its insertion order. */
  private readonly queues = new Map<number, Set<QueuedTask>>();
  private readonly runningTenants = new Set<number>();
  private readonly lowPriorityTenants: LRUCache<number, true>;
  private readonly slowTenants: LRUCache<number, true>;
  private readonly mainPool: SandboxPool;
  private readonly lowPriorityPool: SandboxPool;

  constructor(log: Log, lowPriorityMs = LOW_PRIORITY_MS) {
    const createPool = (size: number, isLowPriority: boolean): SandboxPool => {
      const pool: SandboxPool = new SandboxPool(log, {
        size,
        isLowPriority,
        onAvailable: () => this.dispatch(),
        onStartFailed: () => this.failQueued(pool),
      });
      return pool;
    };
    this.mainPool = createPool(POOL_SIZE, false);
    this.lowPriorityPool = createPool(1, true);
    this.lowPriorityTenants = new LRUCache({ max: 10_000, ttl: lowPriorityMs });
    this.slowTenants = new LRUCache({ max: 10_000, ttl: lowPriorityMs });
  }

  /** Never rejects. */
  run(tenantId: number, task: Task): Promise<Result> {
    return new Promise((resolve) => {
      const expire = () => this.dequeue(tenantId, queued).resolve({ failure: this.queueTimeout(tenantId) });
      const queued: QueuedTask = { task, resolve, timeout: setTimeout(expire, QUEUE_TIMEOUT_MS) };
      this.queues.set(tenantId, (this.queues.get(tenantId) ?? new Set()).add(queued));
      this.dispatch();
    });
  }

  queueLength(tenantId: number): number {
    return this.queues.get(tenantId)?.size ?? 0;
  }

  /** Whether the tenant recently had a slow run or hit a limit. If so, the SLA report counts its waits as its own delay. */
  hasSlowExpressions(tenantId: number): boolean {
    return this.slowTenants.has(tenantId);
  }

  close(): void {
    for (const pool of [this.mainPool, this.lowPriorityPool]) {
      this.failQueued(pool);
      pool.close();
    }
  }

  private poolOf(tenantId: number): SandboxPool {
    return this.lowPriorityTenants.has(tenantId) ? this.lowPriorityPool : this.mainPool;
  }

  private dispatch(): void {
    for (const [tenantId, [next]] of this.queues) {
      if (this.runningTenants.has(tenantId)) continue;
      const running = this.poolOf(tenantId).tryRun(next!.task);
      if (!running) continue;
      this.runningTenants.add(tenantId);
      const queued = this.dequeue(tenantId, next!);
      void running.then((report) => this.finish(tenantId, queued, report));
    }
  }

  private finish(tenantId: number, { task, resolve }: QueuedTask, { result, cpuMs, hitLimit }: Report): void {
    const isSlow = cpuMs > SLOW_RUN_MS + (task.input?.length ?? 0) / INPUT_BYTES_PER_MS;
    if (hitLimit) this.lowPriorityTenants.set(tenantId, true);
    if (hitLimit || isSlow) this.slowTenants.set(tenantId, true);
    const queue = this.queues.get(tenantId);
    if (queue && this.queues.delete(tenantId)) this.queues.set(tenantId, queue);
    this.runningTenants.delete(tenantId);
    resolve(result);
    this.dispatch();
  }

  private dequeue(tenantId: number, queued: QueuedTask): QueuedTask {
    clearTimeout(queued.timeout);
    const queue = this.queues.get(tenantId)!;
    queue.delete(queued);
    if (queue.size === 0) this.queues.delete(tenantId);
    return queued;
  }

  private failQueued(pool: SandboxPool): void {
    for (const [tenantId, queue] of this.queues) {
      if (this.poolOf(tenantId) !== pool) continue;
      for (const queued of queue) this.dequeue(tenantId, queued).resolve({ failure: UNAVAILABLE });
    }
  }

  private queueTimeout(tenantId: number): Failure {
    if (!this.hasSlowExpressions(tenantId)) return UNAVAILABLE;
    const message = `The transformation did not start within ${QUEUE_TIMEOUT_MS / 1000} s, because this tenant's expressions have been slow or have hit a limit.`;
    return { type: "transformation_unavailable", message };
  }
}
