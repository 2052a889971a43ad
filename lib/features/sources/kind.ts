import type { Database } from "@/lib/platform/database/database";
import type { Log } from "@/lib/platform/telemetry/log";

export interface SourceMessage {
  /** The same in every redelivery, and different from every other message of this kind, in any source. */
  id: string;
  body: Buffer;
  /** The size of the whole body, if `body` is only its start. */
  sizeBytes?: number;
  /** With names in lower case. */
  headers: Record<string, string>;
  /** Used if the message has no `ordering_key` of its own. */
  orderingKey?: string | undefined;
}

/**
 * Resolves once each message is committed, in order, as an event or as a rejected message. Only then may they be
 * acknowledged. If it throws, none may be acknowledged.
 */
export type Publish = (messages: SourceMessage[]) => Promise<void>;

export interface Lag {
  /** For the whole source, not only this worker's share. */
  messages: number;
  /** The age of the oldest waiting message. */
  seconds?: number | undefined;
}

export interface SourceConnection {
  /** Why a part of the source cannot be read. The rest is read, but the source is `failing` and cannot be saved. */
  problem?: string | undefined;
  /** Reads, publishes and acknowledges until `stopping` aborts. Called at most once. After an error, the worker reconnects. */
  read(publish: Publish, stopping: AbortSignal): Promise<void>;
  /** Called every few seconds, during `read` and also without it, while the source is paused. */
  lag(): Promise<Lag>;
  close(): Promise<void>;
}

export interface SourceContext {
  /** The source's row does not exist yet while a new source is being tested. */
  source: { id: string; name: string };
  db: Database;
  log: Log;
}

export interface SourceKind<Settings> {
  /** How many workers read a source at a time. */
  readers: "one" | "all";
  /**
   * Connects and checks that the source can be read, without consuming anything. Saving a source calls this as its
   * test. Admins see an error's message, so it names the cause and holds no credential.
   */
  connect(settings: Settings, context: SourceContext): Promise<SourceConnection>;
}
