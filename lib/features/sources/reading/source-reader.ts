import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "@/lib/features/sources/error-text";
import type { SourceConnection, SourceKind, SourceMessage } from "@/lib/features/sources/kind";
import { loadKind } from "@/lib/features/sources/load-kind";
import { PAGE, publishMessages } from "@/lib/features/sources/messages/publish";
import { recordResults } from "@/lib/features/sources/rejected/store";
import { decryptSettings } from "@/lib/features/sources/settings";
import { saveLag } from "@/lib/features/sources/store";
import type { Publisher } from "@/lib/pipeline/publish/publisher";
import { repeat } from "@/lib/platform/async/repeat";
import type { Source } from "@/lib/platform/database/generated/client";
import type { Runtime } from "@/lib/platform/process/runtime";
import { SourceLease } from "./lease";

const LEASE_INTERVAL_MS = 1000;
const LAG_INTERVAL_MS = 2000;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 10_000;
/** A source can connect and still fail at its first page, so an error is cleared only after this long. */
const HEALTHY_AFTER_MS = 2000;
/** Stopping is safe at any moment, so an unresponsive source does not hold up a shutdown or a change of settings. */
const STOP_TIMEOUT_MS = 10_000;

const pause = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }).catch(() => {});

const withinStopTimeout = (work: Promise<unknown>) =>
  Promise.race([work, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);

/** Reads one revision of a source on this worker, and reconnects after each failure. */
export class SourceReader {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  private connected: { at: number; problem: string | null } | undefined;
  private failures = 0;

  constructor(
    private readonly context: Runtime & { publisher: Publisher },
    readonly source: Source,
  ) {
    this.running = this.run();
  }

  /** Lets the current page finish. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await withinStopTimeout(this.running);
  }

  private async run(): Promise<void> {
    const { db, settings } = this.context;
    const { signal } = this.stopping;
    // A worker that cannot load the kind reports that as it would any failure to connect.
    const kind = await loadKind(this.source.kind).catch((error: Error): SourceKind<unknown> => ({
      readers: "all",
      connect: () => Promise.reject(error),
    }));
    const lease = new SourceLease(db, this.source, settings.leaseMs, kind.readers === "one");
    while (!signal.aborted) {
      // The job that checks for sources already logs an outage.
      const isAcquired = await lease.acquire().catch(() => false);
      const hasFailed = isAcquired && !(await this.readUnder(lease, kind));
      const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (this.failures - 1), MAX_BACKOFF_MS);
      await pause(hasFailed ? backoffMs : LEASE_INTERVAL_MS, signal);
    }
  }

  /** Reads until the reader stops, the lease is lost or something fails. Returns false in the last case. */
  private async readUnder(lease: SourceLease, kind: SourceKind<unknown>): Promise<boolean> {
    const ending = new AbortController();
    const end = () => ending.abort();
    if (this.stopping.signal.aborted) end();
    this.stopping.signal.addEventListener("abort", end);
    const stopRenewing = repeat(this.context.log, "renew a source's lease", LEASE_INTERVAL_MS, async () => {
      const { at = Infinity, problem } = this.connected ?? {};
      const isHealthy = performance.now() - at > HEALTHY_AFTER_MS;
      if (isHealthy) this.failures = 0;
      if (!(await lease.renew(isHealthy ? problem : undefined))) end();
    });

    const error = await this.connectAndRead(kind, ending).then(() => null, describeError);
    if (error !== null && this.failures++ === 0)
      this.context.log.warn({ source: this.source.name, reason: error }, "a source is failing");

    this.stopping.signal.removeEventListener("abort", end);
    await stopRenewing();
    // If Postgres is unavailable, the lease expires.
    await lease.release(error).catch(() => {});
    return error === null;
  }

  private async connectAndRead(kind: SourceKind<unknown>, ending: AbortController): Promise<void> {
    const { source } = this;
    const { db, vault, log } = this.context;
    const connection = await kind.connect(decryptSettings(vault, source), { source, db, log });
    this.connected = { at: performance.now(), problem: connection.problem ?? null };
    const loops = [this.measureLag(connection, ending.signal)];
    if (!source.paused && !ending.signal.aborted)
      loops.push(connection.read((messages) => this.publish(messages), ending.signal));
    try {
      await Promise.race(loops);
    } finally {
      this.connected = undefined;
      ending.abort();
      await withinStopTimeout(Promise.allSettled(loops));
      await withinStopTimeout(connection.close().catch(() => {}));
    }
  }

  private async measureLag(connection: SourceConnection, ending: AbortSignal): Promise<void> {
    while (!ending.aborted) {
      const lag = await connection.lag();
      // Reading need not stop for this, and renewing the lease already logs an outage.
      await saveLag(this.context.db, this.source.id, lag).catch(() => {});
      await pause(LAG_INTERVAL_MS, ending);
    }
  }

  private async publish(messages: SourceMessage[]): Promise<void> {
    try {
      for (const page of pagesOf(messages)) {
        const results = await publishMessages(this.context, this.source, page);
        await recordResults(this.context.db, this.source.id, page, results);
      }
    } catch (cause) {
      throw new Error(
        `Hookhaul cannot store events (${describeError(cause)}). Reading will continue when it can.`,
        { cause },
      );
    }
  }
}

function* pagesOf(messages: SourceMessage[]): Generator<SourceMessage[]> {
  for (let start = 0, end = 0; start < messages.length; start = end) {
    const last = Math.min(start + PAGE.messages, messages.length);
    for (let bytes = 0; end < last && bytes < PAGE.bytes; end++) bytes += messages[end]!.body.length;
    yield messages.slice(start, end);
  }
}
