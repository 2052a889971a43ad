import { setTimeout as sleep } from "node:timers/promises";
import type { Hookhaul, HookhaulProcess, ServerControls, Servers } from "@/tests/harness";
import { groupBy, now, type Fault } from "./logs";
import { targetOf, type PlannedFault } from "./schedule";

type Role = "web" | "worker";

const GIVE_UP_MS = 120_000;

/** Breaks things on schedule, and mends them as a supervisor would. */
export class FaultInjector {
  readonly log: Fault[] = [];
  /** Processes that ended unasked, or failed to drain. */
  readonly badExits: string[] = [];
  private readonly seats: Record<Role, HookhaulProcess[]>;
  private readonly killed = new Set<HookhaulProcess>();
  private readonly asked = new Set<HookhaulProcess>();
  private readonly underWay: Promise<void>[] = [];
  private begun = 0;

  constructor(
    private readonly hookhaul: Hookhaul,
    private readonly servers: Servers,
    private readonly signal: AbortSignal,
    private readonly say: (text: string) => void,
  ) {
    this.seats = { web: hookhaul.webs, worker: hookhaul.workers };
    for (const role of ["web", "worker"] as const) this.seats[role].forEach((each) => this.watch(role, each));
  }

  async inject(faults: PlannedFault[]): Promise<void> {
    const startedAt = now();
    const runs = [...groupBy(faults, targetOf).values()].map(async (ofOneTarget) => {
      for (const fault of ofOneTarget) {
        await this.wait(startedAt + fault.dueInMs - now());
        this.say(`fault ${++this.begun}: ${fault.kind}`);
        const at = now();
        await this.apply(fault);
        this.log.push({ kind: fault.kind, at, endedAt: now() });
      }
    });
    this.underWay.push(...runs);
    await Promise.all(runs);
  }

  /** With no replacement. */
  async killWorker(seat: number): Promise<void> {
    this.say("killing a worker");
    const at = now();
    await this.end(this.seats.worker[seat]!, "SIGKILL");
    this.log.push({ kind: "worker SIGKILL", at, endedAt: now() });
  }

  /** Once the signal has aborted and this has resolved, nothing is frozen and nothing more will start. */
  async stopped(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }

  private apply({ kind, seat, lastsMs }: PlannedFault): Promise<void> {
    const { postgres, redis } = this.servers;
    const worker = this.seats.worker[seat]!;
    switch (kind) {
      case "worker SIGKILL":
        return this.replace("worker", seat, "SIGKILL", lastsMs);
      case "worker SIGTERM":
        return this.replace("worker", seat, "SIGTERM", lastsMs);
      case "worker SIGSTOP":
        return this.freeze(
          { freeze: () => worker.signal("SIGSTOP"), thaw: () => worker.signal("SIGCONT") },
          lastsMs,
        );
      case "web SIGKILL":
        return this.replace("web", seat, "SIGKILL", lastsMs);
      case "web SIGTERM":
        return this.replace("web", seat, "SIGTERM", lastsMs);
      case "Redis flushed":
        return this.keepTrying(() => redis.flush());
      case "Redis frozen":
        return this.freeze(redis, lastsMs);
      case "Redis killed":
        return this.crash(redis, lastsMs);
      case "Postgres crashed":
        return this.crash(postgres, lastsMs);
      case "Postgres frozen":
        return this.freeze(postgres, lastsMs);
      case "Postgres connections cut":
        return this.keepTrying(() => postgres.cutConnections());
    }
  }

  private async freeze(target: Pick<ServerControls, "freeze" | "thaw">, ms: number): Promise<void> {
    target.freeze();
    await this.wait(ms).finally(() => target.thaw());
  }

  private async crash(server: ServerControls, ms: number): Promise<void> {
    await server.kill();
    await this.wait(ms);
    await server.restart();
  }

  private async replace(role: Role, seat: number, signal: "SIGKILL" | "SIGTERM", ms: number): Promise<void> {
    await this.end(this.seats[role][seat]!, signal);
    await this.wait(ms);
    const start = () => (role === "web" ? this.hookhaul.startWeb() : this.hookhaul.startWorker());
    this.seats[role][seat] = this.watch(role, await this.keepTrying(start));
  }

  private async end(old: HookhaulProcess, signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    (signal === "SIGKILL" ? this.killed : this.asked).add(old);
    old.signal(signal);
    // A worker that is draining waits for Postgres, which an interrupted run may never bring back.
    const hurry = () => old.signal("SIGKILL");
    this.signal.addEventListener("abort", hurry);
    await old.exited;
    this.signal.removeEventListener("abort", hurry);
  }

  /** A process does not start while Postgres is away, and on a busy machine a command may time out. */
  private async keepTrying<Result>(act: () => Promise<Result>): Promise<Result> {
    const deadline = now() + GIVE_UP_MS;
    for (;;) {
      try {
        return await act();
      } catch (error) {
        if (now() > deadline) throw error;
        await this.wait(500);
      }
    }
  }

  private watch(role: Role, started: HookhaulProcess): HookhaulProcess {
    void started.exited.then(({ code, signal }) => {
      if (this.signal.aborted || this.killed.has(started) || (this.asked.has(started) && code === 0)) return;
      this.badExits.push(`a ${role} process ended with ${code ?? signal}`);
    });
    return started;
  }

  private wait(ms: number): Promise<void> {
    return sleep(Math.max(ms, 0), undefined, { signal: this.signal });
  }
}
