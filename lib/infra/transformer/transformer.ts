import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import type { Log } from "@/lib/infra/log";
import type { Report, Result, Task } from "./protocol";
import { UNAVAILABLE } from "./sandbox";
import { SandboxPool } from "./sandbox-pool";

export const LONGEST_WAIT_MS = 20_000;
/** A task that takes this long sets its tenant apart for a while. */
const COSTLY_MS = TRANSFORMATION_LIMITS.cpuMs / 2;
/** So does one that takes this much memory, which uses up a process that the next tenant must wait to have replaced. */
const COSTLY_MIB = TRANSFORMATION_LIMITS.memoryMib / 4;
const APART_FOR_MS = 60_000;

interface Waiter {
  task: Task;
  settle(result: Result): void;
  expiry: NodeJS.Timeout;
}

/**
 * Runs tenants' expressions outside this process. A tenant has one task running at a time, and tenants take turns.
 * Those whose tasks have lately been costly share one process of low priority, and leave the rest to the others.
 */
export class Transformer {
  /** Maps and sets keep their insertion order, so going to the back is a delete and an add. */
  private readonly lines = new Map<number, Set<Waiter>>();
  private readonly running = new Set<number>();
  private readonly apart = new Map<number, NodeJS.Timeout>();
  private readonly pools: Record<"usual" | "costly", SandboxPool>;

  constructor(log: Log) {
    const events = { onRoom: () => this.handOut(), onBroken: () => this.turnAway() };
    this.pools = {
      usual: new SandboxPool(log, { most: 4, yields: false, ...events }),
      costly: new SandboxPool(log, { most: 1, yields: true, ...events }),
    };
  }

  /** Never rejects. */
  run(tenantId: number, task: Task): Promise<Result> {
    return new Promise((settle) => {
      const waiter: Waiter = {
        task,
        settle,
        expiry: setTimeout(() => this.refuse(tenantId, waiter), LONGEST_WAIT_MS),
      };
      this.lines.set(tenantId, (this.lines.get(tenantId) ?? new Set()).add(waiter));
      this.handOut();
    });
  }

  waitingOf(tenantId: number): number {
    return this.lines.get(tenantId)?.size ?? 0;
  }

  close(): void {
    this.turnAway();
    for (const pool of Object.values(this.pools)) pool.close();
  }

  private handOut(): void {
    for (const [tenantId, [waiter]] of this.lines) {
      if (this.running.has(tenantId)) continue;
      const report = this.pools[this.apart.has(tenantId) ? "costly" : "usual"].tryRun(waiter!.task);
      if (!report) continue;
      this.running.add(tenantId);
      this.leaveLine(tenantId, waiter!);
      void report.then((done) => this.finish(tenantId, waiter!, done));
    }
  }

  private finish(tenantId: number, waiter: Waiter, { result, cpuMs, grownMib }: Report): void {
    this.running.delete(tenantId);
    if (cpuMs >= COSTLY_MS || grownMib >= COSTLY_MIB) {
      clearTimeout(this.apart.get(tenantId));
      this.apart.set(tenantId, setTimeout(() => this.apart.delete(tenantId), APART_FOR_MS).unref());
    }
    const line = this.lines.get(tenantId);
    if (line && this.lines.delete(tenantId)) this.lines.set(tenantId, line);
    waiter.settle(result);
    this.handOut();
  }

  private leaveLine(tenantId: number, waiter: Waiter): void {
    clearTimeout(waiter.expiry);
    const line = this.lines.get(tenantId)!;
    line.delete(waiter);
    if (line.size === 0) this.lines.delete(tenantId);
  }

  private refuse(tenantId: number, waiter: Waiter): void {
    this.leaveLine(tenantId, waiter);
    waiter.settle({ failure: UNAVAILABLE });
  }

  private turnAway(): void {
    for (const [tenantId, line] of this.lines) for (const waiter of line) this.refuse(tenantId, waiter);
  }
}
