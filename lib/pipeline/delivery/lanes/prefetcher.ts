import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { Batcher, type BatchingLane } from "@/lib/pipeline/delivery/batching/batcher";
import { breakerStatusOf, finishRecovery } from "@/lib/pipeline/delivery/breaker/circuit-breaker";
import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { LaneRow } from "@/lib/pipeline/delivery/sql/acquire-lanes";
import {
  MAX_CLAIM_SIZE,
  type ClaimedDelivery,
  type QueueClaimQuery,
} from "@/lib/pipeline/delivery/sql/claim";
import {
  cancelDeliveries,
  endDeliveriesOfEndpoint,
  END_DELIVERIES_PAGE_SIZE,
} from "@/lib/pipeline/delivery/sql/end-deliveries";
import { expediteRetries } from "@/lib/pipeline/delivery/sql/expedite-retries";
import { regroupDeliveries } from "@/lib/pipeline/delivery/sql/regroup";
import { isUnavailable } from "@/lib/platform/database/errors";
import type { LaneServices } from "./lane-view";
import type { QueuedDelivery, SendQueue } from "./send-queue";

/** Nothing is sent with settings older than this, so every change takes effect within a second. */
const SETTINGS_TTL_MS = 500;
/** Spaces out the queries that cannot find anything to send at once. */
const POLL_INTERVAL_MS = 200;
const ERROR_BACKOFF_MS = 500;
const MAX_CLAIMED = 4 * MAX_CLAIM_SIZE;
const PROBE_LOOK_BACK_MS = 10_000;

export interface PrefetchingLane extends BatchingLane {
  readonly queues: readonly [retries: SendQueue, firstAttempts: SendQueue];
  readonly hasProbe: boolean;
  readonly recorded: Promise<void>;
  concurrency(): number;
  configure(row: LaneRow): void;
  drain(): void;
}

/**
 * What the prefetcher knows about the database:
 * - `current`: nothing has been reported since the last step began.
 * - `notified`: a publish, an edit or a recorded outcome may have changed something.
 * - `stale`: the lane has a new revision or the holds have changed, so nothing is sent until the settings are reloaded.
 */
type Freshness = "current" | "notified" | "stale";

/** The methods of `Prefetcher` that query the database, in order of priority. */
type Step = "reload" | "regroup" | "expedite" | "probe" | "claim" | "close" | "checkRevision";

/** The claim stage: fills a lane's send queues and keeps its settings fresh, one step at a time. */
export class Prefetcher {
  private step: Step | "idle" = "idle";
  private freshness: Freshness = "notified";
  /** Set while pending deliveries are still grouped by the endpoint's previous ordering. */
  private regroupTo: DeliveryConfig["ordering"] | undefined;
  private batcher: Batcher | undefined;
  private plannedClaims: { queue: SendQueue; query: QueueClaimQuery }[] = [];
  private revisionCheckedAt = performance.now();
  private steppedAt = 0;
  private backoffUntil = 0;
  /** The end of the last cooldown after which there was nothing to probe with. */
  private emptyCooldown: number | undefined;
  /** After a search for a probe has found nothing, only recent deliveries need to be searched. */
  private lookBackMs: number | null = null;

  constructor(
    private readonly lane: PrefetchingLane,
    private readonly services: LaneServices,
  ) {}

  get isIdle(): boolean {
    return this.step === "idle";
  }

  get isUpToDate(): boolean {
    return this.freshness === "current" && this.regroupTo === undefined;
  }

  get settingsAreFresh(): boolean {
    return this.freshness !== "stale" && performance.now() - this.revisionCheckedAt < SETTINGS_TTL_MS;
  }

  configure(row: LaneRow): void {
    const { db, settings } = this.services.runtime;
    this.batcher = Batcher.of(db, this.lane);
    this.regroupTo = row.needsRegroup ? deliveryConfigOf(settings, row).ordering : undefined;
    this.freshness = "notified";
  }

  wake(): void {
    if (this.freshness === "current") this.freshness = "notified";
  }

  /** Starts the next step if one is due. Returns the time at which to call again. */
  prefetch(now: number, canSendSoon: boolean): number {
    if (!this.isIdle) return Infinity;
    if (now < this.backoffUntil) return this.backoffUntil;
    const step = this.nextStep(now, canSendSoon);
    if (typeof step === "number") return step;
    this.step = step;
    this.steppedAt = now;
    if (this.freshness === "notified") this.freshness = "current";
    void this[step]()
      .catch((error: unknown) => this.backOff(error))
      .finally(() => {
        this.step = "idle";
        this.lane.scheduleTick();
      });
    return Infinity;
  }

  /** Removes the delivery from its queue if there is nothing to send. */
  async loadPayload(queued: QueuedDelivery, queue: SendQueue): Promise<Message | undefined> {
    const { store, runtime } = this.services;
    const { deliveryId } = queued.delivery;
    try {
      const message = await (queued.batch?.load(store.load) ?? store.load(queued.delivery));
      if (message) return message;
      await runtime.db.transaction((sql) => cancelDeliveries(sql, { deliveryId }, "payload_erased"));
    } catch (err) {
      this.backOff(err);
    }
    queue.remove((other) => other === queued);
    return undefined;
  }

  /** For a send that was delayed after it left its queue. Returns false if it must not start. */
  async confirmSettings(): Promise<boolean> {
    if (this.settingsAreFresh) return true;
    return this.checkRevision().catch((err: unknown) => {
      this.backOff(err);
      return false;
    });
  }

  private backOff(err: unknown): void {
    if (!isUnavailable(err))
      this.services.runtime.log.error({ err, endpoint: this.lane.id }, "cannot read a lane");
    this.backoffUntil = Date.now() + ERROR_BACKOFF_MS;
    this.wake();
    for (const { cursor } of this.lane.queues) cursor.rewind();
  }

  /** Returns the step to take now, or else the time when there may be one. */
  private nextStep(now: number, canSendSoon: boolean): Step | number {
    const { setup, state, queues, claimed, hasProbe } = this.lane;
    if (this.freshness === "stale") return "reload";
    // A delivery in flight was claimed under its old ordering group, and would unblock the wrong deliveries.
    if (this.regroupTo) return claimed.size > 0 ? Infinity : "regroup";
    if (state.outage) return "expedite";

    const breaker = breakerStatusOf(state, now);
    let dueAt = Infinity;
    if (canSendSoon) {
      if (breaker === "open") dueAt = state.open!.until;
      else if (breaker === "half-open") {
        if (!hasProbe && this.emptyCooldown !== state.open!.until) return "probe";
      } else if (claimed.size < MAX_CLAIMED) {
        if (this.planClaims(now)) return "claim";
        dueAt = Math.min(...queues.map(({ cursor }) => (cursor.dueAt > now ? cursor.dueAt : Infinity)));
      }
    }

    if (queues.some((queue) => queue.holdsSlot)) return "checkRevision";
    if (this.freshness === "current") return dueAt;
    const probesEarly = state.open?.tryOtherTypes;
    const pollAt = this.steppedAt + POLL_INTERVAL_MS;
    if (now < pollAt && !probesEarly) return Math.min(dueAt, pollAt);
    if (setup.mode === "closing" && claimed.size === 0) return "close";
    return canSendSoon && !hasProbe && (probesEarly || breaker === "half-open") ? "probe" : "checkRevision";
  }

  private planClaims(now: number): boolean {
    this.lookBackMs = null;
    const baseSize = Math.max(2 * this.lane.concurrency(), 8);
    this.plannedClaims = this.lane.queues.flatMap((queue) => {
      const query = this.batcher
        ? this.batcher.query(queue, now)
        : queue.cursor.query(queue.length, baseSize, now);
      return query ? [{ queue, query }] : [];
    });
    return this.plannedClaims.length > 0;
  }

  /** Every claim also reads the lane's revision and the version of the holds. Returns false if one has changed. */
  private async claim(claims = this.plannedClaims): Promise<boolean> {
    const { lane, batcher } = this;
    const askedAt = performance.now();
    const {
      revision,
      holdsVersion,
      queues: results,
    } = await this.services.store.claim({
      lane: lane.id,
      claimed: claims.length > 0 ? lane.claimed.list() : [],
      queues: claims.map(({ query }) => query),
    });
    // A slow response is already old, but must still allow a moment of sending.
    this.revisionCheckedAt = Math.max(askedAt, performance.now() - SETTINGS_TTL_MS / 2);
    if (revision !== lane.revision || holdsVersion !== lane.holdsVersion) {
      this.freshness = "stale";
      return false;
    }
    claims.forEach(({ queue, query }, index) => queue.cursor.advance(query, results[index]!, Date.now()));
    const seenGroups = batcher && new Set<string | null>();
    for (const [index, { queue }] of claims.entries()) {
      const { rows } = results[index]!;
      this.enqueue(
        queue,
        await (batcher?.enqueueBatches(queue, rows, seenGroups!) ?? lane.withoutHeld(rows)),
      );
    }
    return true;
  }

  private checkRevision(): Promise<boolean> {
    return this.claim([]);
  }

  /** Queues the deliveries that can be sent, and parks those that wait for an earlier one of their ordering group. */
  private enqueue(queue: SendQueue, rows: ClaimedDelivery[]): void {
    const { id, claimed } = this.lane;
    const blocked = new Map<string, ClaimedDelivery[]>();
    for (const delivery of rows) {
      if (!claimed.admit(delivery)) claimed.defer(delivery, queue.cursor);
      else if (!delivery.blocked) queue.add({ delivery, isProbe: false });
      else if (blocked.has(delivery.chain!)) blocked.get(delivery.chain!)!.push(delivery);
      else blocked.set(delivery.chain!, [delivery]);
    }
    for (const [chain, deliveries] of blocked) {
      const position = Math.min(...deliveries.map((delivery) => delivery.position));
      void this.services.store.recorder.submit({ lane: id, chain, position }).then(() => {
        for (const delivery of deliveries) claimed.release(delivery);
        // If the earlier delivery ended first, these were not parked and are still due.
        queue.cursor.rewind(deliveries[0]!.dueAt);
        this.lane.scheduleTick();
      });
    }
  }

  private async probe(): Promise<void> {
    const { id, claimed, state, queues } = this.lane;
    const { until } = state.open!;
    const isHalfOpen = breakerStatusOf(state, Date.now()) === "half-open";
    const delivery = await this.services.store.findProbe({
      lane: id,
      claimed: claimed.list(),
      failedTypes: state.failedTypes,
      isHalfOpen,
      lookBackMs: isHalfOpen ? null : this.lookBackMs,
    });
    if (!(await this.checkRevision())) return;
    this.lookBackMs = delivery ? null : PROBE_LOOK_BACK_MS;
    // A held delivery is now parked, so the next search finds another.
    if (delivery && (await this.lane.withoutHeld([delivery])).length === 0) return this.wake();
    const probe = delivery && (this.batcher ? await this.batcher.probeFor(delivery) : { delivery });
    if (probe && claimed.admit(probe.delivery))
      queues[0].add({ ...probe, isProbe: this.lane.state.open !== undefined });
    else if (isHalfOpen) this.emptyCooldown = until;
  }

  private async reload(): Promise<void> {
    const row = await this.services.store.acquire(this.lane.id);
    if (row?.leaseId === this.services.lease.id) this.lane.configure(row);
    else this.lane.drain();
  }

  private async regroup(): Promise<void> {
    await regroupDeliveries(this.services.runtime.db, this.lane.id, this.lane.revision, this.regroupTo!);
    this.regroupTo = undefined;
    this.wake();
  }

  private async expedite(): Promise<void> {
    const outage = this.lane.state.outage!;
    await this.lane.recorded;
    const hasMore = await expediteRetries(this.services.runtime.db, this.lane.id, outage);
    if (!hasMore) finishRecovery(this.lane.state, outage);
    this.lane.wake();
  }

  private async close(): Promise<void> {
    const ended = await this.services.runtime.db.transaction((sql) =>
      endDeliveriesOfEndpoint(sql, this.lane.id),
    );
    await this.checkRevision();
    if (ended < END_DELIVERIES_PAGE_SIZE) return;
    this.wake();
    this.steppedAt = 0;
  }
}
