import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "@/lib/platform/telemetry/log";
import type { Report, Task } from "./protocol";
import { Sandbox } from "./sandbox";

const IDLE_TIMEOUT_MS = 300_000;
const RESTART_BACKOFF_MS = 150;

interface PoolOptions {
  size: number;
  isLowPriority: boolean;
  /** A sandbox may have become free. */
  onAvailable(): void;
  /** The pool is empty, and a new sandbox could not start. */
  onStartFailed(): void;
}

/** Starts sandboxes one at a time while tasks arrive, and stops them when the pool has been idle. */
export class SandboxPool {
  private readonly sandboxes = new Set<Sandbox>();
  /** A stack, because the most used process has the best optimized code. */
  private idle: Sandbox[] = [];
  private starting: Sandbox | undefined;
  private isClosed = false;
  private readonly idleTimer = setTimeout(() => {
    for (const sandbox of this.idle) this.remove(sandbox);
  }, IDLE_TIMEOUT_MS).unref();

  constructor(
    private readonly log: Log,
    private readonly options: PoolOptions,
  ) {}

  /** Returns undefined while no sandbox is free. */
  tryRun(task: Task): Promise<Report> | undefined {
    this.idleTimer.refresh();
    void this.grow();
    const sandbox = this.idle.pop();
    return sandbox?.run(task).then((report) => {
      if (report.needsRestart) this.remove(sandbox);
      else this.idle.push(sandbox);
      return report;
    });
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.idleTimer);
    for (const sandbox of [...this.sandboxes, this.starting]) sandbox?.stop();
  }

  private async grow(): Promise<void> {
    if (this.isClosed || this.starting || this.sandboxes.size >= this.options.size) return;
    const sandbox = (this.starting = new Sandbox(this.log, this.options.isLowPriority));
    if (await sandbox.ready) {
      this.sandboxes.add(sandbox);
      this.idle.unshift(sandbox);
      void sandbox.exited.then(() => this.remove(sandbox));
    } else {
      if (this.sandboxes.size === 0) this.options.onStartFailed();
      await sleep(RESTART_BACKOFF_MS, undefined, { ref: false });
    }
    this.starting = undefined;
    this.options.onAvailable();
  }

  private remove(sandbox: Sandbox): void {
    this.sandboxes.delete(sandbox);
    this.idle = this.idle.filter((other) => other !== sandbox);
    sandbox.stop();
  }
}
