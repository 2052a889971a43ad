import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "@/lib/platform/telemetry/log";
import type { Report, Task, Terms } from "./protocol";
import { Sandbox, START_MS } from "./sandbox";

const IDLE_MS = 300_000;

export interface Regime {
  size: number;
  termsOf(task: Task): Terms;
  /** Undefined for a task that never rests. */
  restInTask(isRisky: boolean): (() => number) | undefined;
  /** For a new process, while this many others can take tasks. */
  restInStart(others: number): number;
  /** For how many ms a task that used up its process keeps that one's place empty. */
  pauseAfter(report: Report): number;
}

export interface Turn {
  report: Report;
  /** Ends when the process that it used up has been replaced, if that is put off. */
  pause?: Promise<void>;
}

interface Listeners {
  /** There may be room for another task. */
  onRoom(): void;
  /** No process is left, and a new one could not be started. */
  onBroken(): void;
}

/** Sandboxes, started one by one on first use and stopped when none has long been needed. */
export class SandboxPool {
  private readonly ready = new Set<Sandbox>();
  /** A process gets faster with use, and the most used is last. */
  private idle: Sandbox[] = [];
  private starting: Sandbox | undefined;
  private pauses = 0;
  private riskyAtWork = 0;
  private isReplacing = false;
  private isClosed = false;
  private readonly expiry = setTimeout(() => this.stopIdle(), IDLE_MS).unref();

  constructor(
    private readonly log: Log,
    private readonly regime: Regime,
    private readonly listeners: Listeners,
  ) {}

  /** How many of its processes are starting or have a task. */
  get atWork(): number {
    return this.ready.size - this.idle.length + (this.starting ? 1 : 0);
  }

  /**
   * Undefined while none is free. A risky task may well end its process, so it gets the least used one, and waits
   * rather than leave the others with none.
   */
  tryRun(task: Task, isRisky: boolean): Promise<Turn> | undefined {
    this.expiry.refresh();
    void this.grow();
    const isLast = this.ready.size - this.riskyAtWork === 1;
    if (isRisky && isLast && (this.riskyAtWork > 0 || this.isReplacing)) return undefined;
    const sandbox = isRisky ? this.idle.shift() : this.idle.pop();
    if (!sandbox) return undefined;
    if (isRisky) this.riskyAtWork++;
    return sandbox.run(task, this.regime.termsOf(task), this.regime.restInTask(isRisky)).then((report) => {
      if (isRisky) this.riskyAtWork--;
      if (report.isSpent) {
        this.isReplacing = true;
        this.drop(sandbox);
        const pauseMs = this.regime.pauseAfter(report);
        return pauseMs < 1 ? { report } : { report, pause: this.replaceAfter(pauseMs) };
      }
      if (isRisky) this.idle.unshift(sandbox);
      else this.idle.push(sandbox);
      return { report };
    });
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.expiry);
    for (const sandbox of [...this.ready, this.starting]) sandbox?.stop();
  }

  private async replaceAfter(pauseMs: number): Promise<void> {
    this.pauses++;
    await sleep(pauseMs, undefined, { ref: false });
    this.pauses--;
    await this.grow();
  }

  private async grow(): Promise<void> {
    if (this.isClosed || this.starting || this.ready.size + this.pauses >= this.regime.size) return;
    const sandbox = new Sandbox(this.log, () => this.regime.restInStart(this.ready.size));
    this.starting = sandbox;
    if (await sandbox.ready) {
      this.ready.add(sandbox);
      this.idle.unshift(sandbox);
      void sandbox.ended.then(() => this.drop(sandbox));
    } else {
      if (this.ready.size === 0) this.listeners.onBroken();
      // Whoever still waits asks for another start, which must not become a tight loop.
      await sleep(START_MS, undefined, { ref: false });
    }
    this.starting = undefined;
    // A lone new process is still the last one. After a failed start, waiting for another may be in vain.
    if (this.ready.size > 1 || !this.ready.has(sandbox)) this.isReplacing = false;
    this.listeners.onRoom();
  }

  private stopIdle(): void {
    for (const sandbox of this.idle) this.drop(sandbox);
    this.isReplacing = false;
  }

  private drop(sandbox: Sandbox): void {
    this.ready.delete(sandbox);
    this.idle = this.idle.filter((other) => other !== sandbox);
    sandbox.stop();
  }
}
