import type { Hookhaul, HookhaulProcess, ServerControls, Servers } from "@/tests/harness";
import { groupBy, now, type Fault } from "./logs";
import { targetOf, type PlannedFault } from "./schedule";

type Role = "web" | "worker";

const RETRY_TIMEOUT_MS = 120_000;

/** Injects faults on schedule, and restarts processes as a supervisor would. */
export class FaultInjector {
  readonly log: Fault[] = [];
  /** Processes that exited unexpectedly, or failed to drain. */
  readonly badExits: string[] = [];
  private readonly processes: Record<Role, HookhaulProcess[]>;
  private readonly killed = new Set<HookhaulProcess>();
  private readonly terminated = new Set<HookhaulProcess>();
  private readonly inProgress: Promise<void>[] = [];
  private begun = 0;

  constructor(
    private readonly hookhaul: Hookhaul,
    private readonly servers: Servers,
    private readonly signal: AbortSignal,
    private readonly wait: (ms: number) => Promise<void>,
    private readonly logProgress: (text: string) => void,
  ) {
    this.processes = { web: hookhaul.webs, worker: hookhaul.workers };
    for (const role of ["web", "worker"] as const)
      this.processes[role].forEach((each) => this.watch(role, each));
  }

  async inject(faults: PlannedFault[]): Promise<void> {
    const startedAt = now();
    const runs = [...groupBy(faults, targetOf).values()].map(async (ofOneTarget) => {
      for (const fault of ofOneTarget) {
        await this.wait(startedAt + fault.dueInMs - now());
        this.logProgress(`fault ${++this.begun}: ${fault.kind}`);
        const at = now();
        await this.apply(fault);
        this.log.push({ kind: fault.kind, at, endedAt: now() });
      }
    });
    this.inProgress.push(...runs);
    await Promise.all(runs);
  }

  /** Starts no replacement. */
  async killWorker(slot: number): Promise<void> {
    this.logProgress("killing a worker");
    const at = now();
    await this.end(this.processes.worker[slot]!, "SIGKILL");
    this.log.push({ kind: "worker SIGKILL", at, endedAt: now() });
  }

  /** Once the signal has aborted and this has resolved, nothing is frozen and nothing more will start. */
  async stopped(): Promise<void> {
    await Promise.allSettled(this.inProgress);
  }

  private apply({ kind, slot, lastsMs }: PlannedFault): Promise<void> {
    const { postgres, redis } = this.servers;
    const worker = this.processes.worker[slot]!;
    switch (kind) {
      case "worker SIGKILL":
        return this.replace("worker", slot, "SIGKILL", lastsMs);
      case "worker SIGTERM":
        return this.replace("worker", slot, "SIGTERM", lastsMs);
      case "worker SIGSTOP":
        return this.freeze(
          { freeze: () => worker.signal("SIGSTOP"), thaw: () => worker.signal("SIGCONT") },
          lastsMs,
        );
      case "web SIGKILL":
        return this.replace("web", slot, "SIGKILL", lastsMs);
      case "web SIGTERM":
        return this.replace("web", slot, "SIGTERM", lastsMs);
      case "Redis flushed":
        return this.withRetries(() => redis.flush());
      case "Redis frozen":
        return this.freeze(redis, lastsMs);
      case "Redis killed":
        return this.crash(redis, lastsMs);
      case "Postgres crashed":
        return this.crash(postgres, lastsMs);
      case "Postgres frozen":
        return this.freeze(postgres, lastsMs);
      case "Postgres connections cut":
        return this.withRetries(() => postgres.cutConnections());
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

  private async replace(role: Role, slot: number, signal: "SIGKILL" | "SIGTERM", ms: number): Promise<void> {
    await this.end(this.processes[role][slot]!, signal);
    await this.wait(ms);
    const start = () => (role === "web" ? this.hookhaul.startWeb() : this.hookhaul.startWorker());
    this.processes[role][slot] = this.watch(role, await this.withRetries(start));
  }

  private async end(old: HookhaulProcess, signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    (signal === "SIGKILL" ? this.killed : this.terminated).add(old);
    old.signal(signal);
    // A worker that is draining waits for Postgres, which an interrupted run may never bring back.
    const forceKill = () => old.signal("SIGKILL");
    this.signal.addEventListener("abort", forceKill);
    await old.exited;
    this.signal.removeEventListener("abort", forceKill);
  }

  /** A process does not start while Postgres is unavailable, and on a busy machine a command may time out. */
  private async withRetries<Result>(act: () => Promise<Result>): Promise<Result> {
    const deadline = now() + RETRY_TIMEOUT_MS;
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
      if (this.signal.aborted || this.killed.has(started) || (this.terminated.has(started) && code === 0))
        return;
      this.badExits.push(`a ${role} process ended with ${code ?? signal}`);
    });
    return started;
  }
}
