import type { Publish } from "@/bench/load/traffic";
import type { Source } from "@/lib/contract/schemas/sources/source";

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

/** Writes to what a source reads. It cannot know the events' ids, so `publish` returns their idempotency keys. */
export interface SourceSender extends Sender {
  /** The source's settings. */
  source: Pick<Source, "kind" | "url" | "brokers" | "topics" | "group_id">;
  stop(): Promise<void>;
}
