import type { Queues } from "@/lib/platform/queues/queues";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { findPullableLanes } from "./sql/pull-leases";

const CHANNEL = "pullers";
const LOOK_EVERY_MS = 500;

/** Tells every web process that a pull endpoint may have something. */
export const wakeLongPolls = (queues: Queues, lane: string) => queues.sendMessage(CHANNEL, lane);

/** One request's place in the room. */
interface Seat {
  /** Whether there is reason to look again, which may have come up since the last wait. False when time is up. */
  wait(): Promise<boolean>;
  leave(): void;
}

/**
 * Where a web process's long polls wait, holding no connection to Postgres. Redis makes it prompt; without it, one
 * statement twice a second looks for all of them. News wakes one poll of an endpoint, which wakes the next as it leaves.
 */
export class LongPolls {
  private readonly bells = new Map<string, Set<() => void>>();
  private stopWatching: (() => void) | undefined;
  private closed = false;

  constructor(private readonly runtime: Runtime) {}

  register(lane: string, waitMs: number, gone: AbortSignal): Seat {
    if (waitMs === 0) return { wait: async () => false, leave() {} };
    if (!this.closed) this.stopWatching ??= this.watch();
    let [rung, timeIsUp, wake] = [false, false, () => {}];
    const bell = () => {
      rung = true;
      wake();
    };
    const timer = setTimeout(() => {
      timeIsUp = true;
      wake();
    }, waitMs);
    const isOver = () => timeIsUp || gone.aborted || this.closed;
    const line = this.bells.get(lane) ?? new Set();
    this.bells.set(lane, line.add(bell));
    gone.addEventListener("abort", bell);

    return {
      async wait() {
        if (!rung && !isOver()) await new Promise<void>((resolve) => (wake = resolve));
        rung = false;
        return !isOver();
      },
      leave: () => {
        clearTimeout(timer);
        line.delete(bell);
        if (line.size === 0) this.bells.delete(lane);
        this.ring(lane);
      },
    };
  }

  /** Ends every wait, now and from now on. */
  close(): void {
    this.closed = true;
    this.stopWatching?.();
    for (const line of this.bells.values()) for (const bell of line) bell();
  }

  private ring(lane: string): void {
    const [first] = this.bells.get(lane) ?? [];
    first?.();
  }

  private watch(): () => void {
    const { db, queues, log } = this.runtime;
    const stopListening = queues.subscribe<string>(CHANNEL, (lane) => this.ring(lane));
    const stopLooking = repeat(log, "look for deliveries to pull", LOOK_EVERY_MS, async () => {
      if (this.bells.size === 0) return;
      for (const lane of await findPullableLanes(db, [...this.bells.keys()])) this.ring(lane);
    });
    return () => {
      stopListening();
      void stopLooking();
    };
  }
}
