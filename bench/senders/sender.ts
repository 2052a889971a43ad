import type { Publish } from "@/bench/load/traffic";

export const CONTENDERS = ["hookhaul", "plain", "bare"] as const;
export type Contender = (typeof CONTENDERS)[number];

/** How many requests each baseline has in flight. */
export const BASELINE_CONCURRENCY = 64;

/** What the load generator publishes to. */
export interface Sender {
  /** Whether the sender responds to a publish before delivering the events. */
  queues: boolean;
  /** Returns the events' ids. */
  publish(publish: Publish): Promise<string[]>;
}
