import { LRUCache } from "lru-cache";
import type { Log } from "@/lib/platform/telemetry/log";
import type { Failure, Result, Task } from "./protocol";
import { regimesOf, type PoolName } from "./regimes";
import { Rest } from "./rest";
import { PATIENCE_MS, UNAVAILABLE } from "./sandbox";
import { SandboxPool, type Turn } from "./sandbox-pool";
import { Standings } from "./standings";
import { TriedExpressions } from "./tried-expressions";

const LONGEST_WAIT_MS = 20_000;
/** From asking to the result: the wait for a turn, and the run with its rests. */
export const LONGEST_TRANSFORMATION_MS = LONGEST_WAIT_MS + PATIENCE_MS;

const NO_TURN: Failure = {
  type: "transformation_unavailable",
  message: `The transformation got no turn in ${LONGEST_WAIT_MS / 1000} s, since this tenant's expressions have been slow or costly.`,
};

interface Waiter {
  task: Task;
  settle(result: Result): void;
  waitsUntil: number;
  expiry: NodeJS.Timeout;
  /** It has had its brief go. */
  isSlow: boolean;
}

/**
 * Runs tenants' expressions outside this process. A tenant has one task running at a time, and tenants take turns.
 * Each standing has its own processes. In those of the quick, a task only gets a brief go, and starts again among the
 * slow if that is not enough. A runaway is only known as one once it has held a process to its limit, so slow
 * expressions that have yet to finish once are kept apart from those that have.
 */
export class Transformer {
  /** Maps and sets keep their insertion order, so going to the back is a delete and an add. */
  private readonly lines = new Map<number, Set<Waiter>>();
  private readonly running = new Set<number>();
  /** When each tenant's last task ended, unless it ran among the quick. */
  private readonly servedAt = new LRUCache<number, number>({ max: 10_000 });
  private readonly standings = new Standings();
  private readonly tried = new TriedExpressions();
  private readonly pools: Record<PoolName, SandboxPool>;

  constructor(
    log: Log,
    private readonly rest = new Rest(),
  ) {
    const regimes = regimesOf(
      () => this.rest.factor,
      (name) => this.pools[name].atWork,
    );
    const poolFor = (name: PoolName) =>
      new SandboxPool(log, regimes[name], {
        onRoom: () => this.handOut(),
        onBroken: () => this.turnAway(name),
      });
    this.pools = {
      quick: poolFor("quick"),
      untried: poolFor("untried"),
      slow: poolFor("slow"),
      costly: poolFor("costly"),
      runaway: poolFor("runaway"),
    };
  }

  /** Never rejects. */
  run(tenantId: number, task: Task): Promise<Result> {
    return new Promise((settle) => {
      const waitsUntil = performance.now() + LONGEST_WAIT_MS;
      const waiter = this.waiterFor(tenantId, { task, settle, waitsUntil, isSlow: false });
      this.lines.set(tenantId, (this.lines.get(tenantId) ?? new Set()).add(waiter));
      this.handOut();
    });
  }

  waitingOf(tenantId: number): number {
    return this.lines.get(tenantId)?.size ?? 0;
  }

  /** Its own expressions have lately cost enough that it does not wait among the quick. */
  isSetApart(tenantId: number): boolean {
    return this.standings.of(tenantId, performance.now()) !== "quick";
  }

  close(): void {
    this.turnAway();
    this.rest.close();
    for (const pool of Object.values(this.pools)) pool.close();
  }

  private waiterFor(tenantId: number, fields: Omit<Waiter, "expiry">): Waiter {
    const giveUp = () => this.refuse(tenantId, waiter, this.isSetApart(tenantId) ? NO_TURN : UNAVAILABLE);
    const expiry = setTimeout(giveUp, fields.waitsUntil - performance.now());
    const waiter = { ...fields, expiry };
    return waiter;
  }

  private poolOf(tenantId: number, { task, isSlow }: Waiter): PoolName {
    const standing = this.standings.of(tenantId, performance.now());
    const isAmongSlow = standing === "slow" || (standing === "quick" && isSlow);
    if (!isAmongSlow) return standing;
    return this.tried.has(tenantId, task) ? "slow" : "untried";
  }

  /**
   * A round of slow tasks can outlast a wait. If their order were that of arrival, a tenant with a single task would
   * give up before its turn each time, behind those with backlogs.
   */
  private nextInLine() {
    const heads = [...this.lines].flatMap(([tenantId, [waiter]]) => {
      if (this.running.has(tenantId)) return [];
      const pool = this.poolOf(tenantId, waiter!);
      const rank = pool === "quick" ? -1 : (this.servedAt.get(tenantId) ?? 0);
      return { tenantId, waiter: waiter!, pool, rank };
    });
    return heads.sort((a, b) => a.rank - b.rank);
  }

  private handOut(): void {
    for (const { tenantId, waiter, pool } of this.nextInLine()) {
      const isRisky = pool === "quick" && !this.tried.has(tenantId, waiter.task);
      const turn = this.pools[pool].tryRun(waiter.task, isRisky);
      if (!turn) continue;
      this.running.add(tenantId);
      this.leaveLine(tenantId, waiter);
      void turn.then((done) => this.finish(tenantId, waiter, pool, done));
    }
  }

  private finish(tenantId: number, waiter: Waiter, pool: PoolName, { report, pause }: Turn): void {
    if (pool !== "quick") this.servedAt.set(tenantId, performance.now());
    this.standings.charge(tenantId, report, waiter.task.input?.length ?? 0, performance.now());
    const line = this.lines.get(tenantId);
    if (line && this.lines.delete(tenantId)) this.lines.set(tenantId, line);
    if (pool === "quick" && report.isUnfinished) {
      const again = this.waiterFor(tenantId, { ...waiter, isSlow: true });
      this.lines.set(tenantId, new Set([again, ...(line ?? [])]));
    } else {
      this.tried.note(tenantId, waiter.task, report);
      waiter.settle(report.result);
    }
    // Its tenant waits out the pause too, or it would go on to empty the pool's other places.
    if (pause) void pause.then(() => this.release(tenantId));
    else this.release(tenantId);
  }

  private release(tenantId: number): void {
    this.running.delete(tenantId);
    this.handOut();
  }

  private leaveLine(tenantId: number, waiter: Waiter): void {
    clearTimeout(waiter.expiry);
    const line = this.lines.get(tenantId)!;
    line.delete(waiter);
    if (line.size === 0) this.lines.delete(tenantId);
  }

  private refuse(tenantId: number, waiter: Waiter, failure: Failure): void {
    this.leaveLine(tenantId, waiter);
    waiter.settle({ failure });
  }

  private turnAway(only?: PoolName): void {
    for (const [tenantId, line] of this.lines) {
      for (const waiter of line) {
        if (!only || this.poolOf(tenantId, waiter) === only) this.refuse(tenantId, waiter, UNAVAILABLE);
      }
    }
  }
}
