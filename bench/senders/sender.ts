import type { Publish } from "@/bench/load/traffic";

export const CONTENDERS = ["hookhaul", "plain", "bare"] as const;
export type Contender = (typeof CONTENDERS)[number];

/** How many requests each baseline has under way. */
export const BASELINE_CONCURRENCY = 64;

/** What the load generator publishes to. */
export interface Sender {
  /** Whether it answers a publish before it has delivered it. */
  queues: boolean;
  /** Gives the events' ids. */
  publish(publish: Publish): Promise<string[]>;
}
