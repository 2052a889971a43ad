import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "@/lib/infra/log";
import type { Report, Task, Terms } from "./protocol";
import { Sandbox } from "./sandbox";

const IDLE_MS = 300_000;
/** About the processor time that it takes to start one. */
const START_MS = 200;

interface PoolOptions {
  most: number;
  /** Its processes give way to the others on the machine. */
  yields: boolean;
  /** Shared between pools, since each start takes a core. */
  starts: { isUnderWay: boolean };
  /** For the next task. */
  terms(): Terms;
  /** There may be room for another task. */
  onRoom(): void;
  /** No process is left, and a new one could not be started. */
  onBroken(): void;
}

/** Sandboxes, started on first use and stopped when they have long been idle. */
export class SandboxPool {
  private readonly all = new Set<Sandbox>();
  private idle: { sandbox: Sandbox; expiry: NodeJS.Timeout }[] = [];

  constructor(
    private readonly log: Log,
    private readonly options: PoolOptions,
  ) {}

  /** Undefined while none is free. One more is kept ready, in case this task turns out to be endless. */
  tryRun(task: Task): Promise<Report> | undefined {
    const taken = this.idle.pop();
    if (this.idle.length === 0) void this.grow();
    if (!taken) return undefined;
    const { sandbox, expiry } = taken;
    clearTimeout(expiry);
    return sandbox.run(task, this.options.terms()).then((report) => {
      if (report.isSpent) sandbox.stop();
      else this.keep(sandbox);
      return report;
    });
  }

  close(): void {
    for (const sandbox of this.all) sandbox.stop();
  }

  private async grow(): Promise<void> {
    const { most, terms, starts, onRoom, onBroken } = this.options;
    if (starts.isUnderWay || this.all.size >= most) return;
    starts.isUnderWay = true;
    const sandbox = new Sandbox(this.log, this.options);
    this.all.add(sandbox);
    if (await sandbox.ready) {
      starts.isUnderWay = false;
      this.keep(sandbox);
      onRoom();
      await sandbox.ended;
      this.withdraw(sandbox);
      // Its place stays taken, or tasks that end their processes would keep a core busy with starting new ones.
      await sleep(START_MS * terms().restFactor, undefined, { ref: false });
      this.all.delete(sandbox);
    } else {
      this.all.delete(sandbox);
      if (this.all.size === 0) onBroken();
      // Whoever still waits asks for another start, which must not become a tight loop.
      await sleep(START_MS, undefined, { ref: false });
      starts.isUnderWay = false;
    }
    onRoom();
  }

  private keep(sandbox: Sandbox): void {
    const retire = () => {
      this.withdraw(sandbox);
      sandbox.stop();
    };
    this.idle.push({ sandbox, expiry: setTimeout(retire, IDLE_MS).unref() });
  }

  private withdraw(sandbox: Sandbox): void {
    this.idle = this.idle.filter((other) => other.sandbox !== sandbox);
  }
}
