import type { Queues } from "@/lib/platform/queues/queues";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { findPullableLanes } from "./sql/pull-leases";

const CHANNEL = "pullers";
const POLL_INTERVAL_MS = 500;

/** Tells every web process that a pull endpoint may have deliveries available. */
export const wakeLongPolls = (queues: Queues, lane: string) => queues.sendMessage(CHANNEL, lane);

interface Waiter {
  /** True if deliveries may have become available, including since the last wait. False on timeout. */
  wait(): Promise<boolean>;
  leave(): void;
}

/**
 * A web process's long polls wait here, holding no database connection. Redis wakes them immediately. Without
 * Redis, one query twice a second checks all their endpoints. A wake-up goes to an endpoint's first waiter, which
 * wakes the next as it leaves.
 */
export class LongPolls {
  private readonly waiters = new Map<string, Set<() => void>>();
  private stopWatching: (() => void) | undefined;
  private closed = false;

  constructor(private readonly runtime: Runtime) {}

  register(lane: string, waitMs: number, disconnected: AbortSignal): Waiter {
    if (waitMs === 0) return { wait: async () => false, leave() {} };
    if (!this.closed) this.stopWatching ??= this.watch();
    let [notified, timedOut, wake] = [false, false, () => {}];
    const notify = () => {
      notified = true;
      wake();
    };
    const timer = setTimeout(() => {
      timedOut = true;
      wake();
    }, waitMs);
    const isOver = () => timedOut || disconnected.aborted || this.closed;
    const queue = this.waiters.get(lane) ?? new Set();
    this.waiters.set(lane, queue.add(notify));
    disconnected.addEventListener("abort", notify);

    return {
      async wait() {
        if (!notified && !isOver()) await new Promise<void>((resolve) => (wake = resolve));
        notified = false;
        return !isOver();
      },
      leave: () => {
        clearTimeout(timer);
        queue.delete(notify);
        if (queue.size === 0) this.waiters.delete(lane);
        this.wakeFirst(lane);
      },
    };
  }

  /** Ends current and future waits. */
  close(): void {
    this.closed = true;
    this.stopWatching?.();
    for (const queue of this.waiters.values()) for (const notify of queue) notify();
  }

  private wakeFirst(lane: string): void {
    const [first] = this.waiters.get(lane) ?? [];
    first?.();
  }

  private watch(): () => void {
    const { db, queues, log } = this.runtime;
    const stopListening = queues.subscribe<string>(CHANNEL, (lane) => this.wakeFirst(lane));
    const stopPolling = repeat(log, "look for deliveries to pull", POLL_INTERVAL_MS, async () => {
      if (this.waiters.size === 0) return;
      for (const lane of await findPullableLanes(db, [...this.waiters.keys()])) this.wakeFirst(lane);
    });
    return () => {
      stopListening();
      void stopPolling();
    };
  }
}
