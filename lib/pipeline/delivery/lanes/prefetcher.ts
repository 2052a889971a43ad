import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { Batcher } from "@/lib/pipeline/delivery/batching/batcher";
import { regroupDeliveries } from "@/lib/pipeline/delivery/sql/regroup";
import { expediteRetries } from "@/lib/pipeline/delivery/sql/expedite-retries";
import {
  MAX_CLAIM_SIZE,
  type ClaimedDelivery,
  type QueueClaimQuery,
} from "@/lib/pipeline/delivery/sql/claim";
import {
  endDeliveriesOfEndpoint,
  END_DELIVERIES_PAGE_SIZE,
} from "@/lib/pipeline/delivery/sql/end-deliveries";
import { isUnavailable } from "@/lib/platform/database/errors";
import type { Lane, LaneHost } from "./lane";
import type { SendQueue } from "./send-queue";

/** Nothing is sent by settings older than this, which is how every change is obeyed within a second. */
const SETTINGS_TRUSTED_MS = 500;
/** For looks at the database that cannot bring anything to send at once. */
const LOOK_EVERY_MS = 200;
const MOST_HELD = 4 * MAX_CLAIM_SIZE;
const PROBE_LOOK_BACK_MS = 10_000;

type Step = () => Promise<void>;

/** A lane's reading side. It takes one step at a time: checking settings, claiming, or clearing up. */
export class Prefetcher {
  busy = false;
  /** Set while what is pending still follows an earlier ordering. */
  regroupTo: DeliveryConfig["ordering"] | undefined;
  /** Set for an endpoint with batches or compaction. */
  batcher: Batcher | undefined;
  /** Something may have changed: a publish, an edit or a recorded outcome. */
  private woken = true;
  private outdated = false;
  private checkedAt = performance.now();
  private lookedAt = 0;
  private restUntil = 0;
  private probedCooldown: number | undefined;
  private searchedTypes = false;

  constructor(
    private readonly lane: Lane,
    private readonly host: LaneHost,
  ) {}

  get settingsAreFresh(): boolean {
    return !this.outdated && performance.now() - this.checkedAt < SETTINGS_TRUSTED_MS;
  }

  /** Whether it has yet to look at something that it was told of. */
  get isBehind(): boolean {
    return this.woken || this.outdated || this.regroupTo !== undefined;
  }

  wake(): void {
    this.woken = true;
  }

  failed(err: unknown): void {
    if (!isUnavailable(err))
      this.host.runtime.log.error({ err, endpoint: this.lane.id }, "cannot read a lane");
    this.restUntil = Date.now() + 500;
    this.woken = true;
    for (const { cursor: scan } of this.lane.sendQueues) scan.rewind();
  }

  /** Takes the next step if one is due. Gives the time at which to call again. */
  prefetch(now: number, canTakeWork: boolean): number {
    if (this.busy) return Infinity;
    if (now < this.restUntil) return this.restUntil;
    const next = this.plan(now, canTakeWork);
    if (typeof next === "number") return next;
    this.busy = true;
    this.woken = false;
    this.lookedAt = now;
    void next()
      .catch((error: unknown) => this.failed(error))
      .finally(() => {
        this.busy = false;
        this.lane.changed();
      });
    return Infinity;
  }

  /** A step, or the time when there may be one. */
  private plan(now: number, canTakeWork: boolean): Step | number {
    const { setup, state, sendQueues: tracks, claimed: held } = this.lane;
    if (this.outdated) return () => this.reload();
    // What is in flight was claimed under its old chain, and would free the wrong followers.
    if (this.regroupTo) return held.size > 0 ? Infinity : () => this.rechain();
    if (state.outage) return () => this.recover();

    let dueAt = Infinity;
    if (canTakeWork && state.open) {
      const cooldownOver = now >= state.open.until;
      if (!cooldownOver) dueAt = state.open.until;
      if (cooldownOver && this.probedCooldown !== state.open.until && !this.lane.isProbing)
        return () => this.probe();
    } else if (canTakeWork && held.size < MOST_HELD) {
      const claim = this.planClaim(now);
      if (claim) return claim;
      dueAt = Math.min(...tracks.map(({ cursor: scan }) => (scan.dueAt > now ? scan.dueAt : Infinity)));
    }

    if (tracks.some((track) => track.holdsSlot)) return () => this.claim([]);
    if (!this.woken) return dueAt;
    if (now < this.lookedAt + LOOK_EVERY_MS && !state.open?.tryOtherTypes) {
      return Math.min(dueAt, this.lookedAt + LOOK_EVERY_MS);
    }
    if (setup.mode === "closing" && held.size === 0) return () => this.close();
    const mayProbe = canTakeWork && state.open && (state.open.tryOtherTypes || now >= state.open.until);
    return mayProbe && !this.lane.isProbing ? () => this.probe() : () => this.claim([]);
  }

  private planClaim(now: number): Step | undefined {
    this.searchedTypes = false;
    const baseSize = Math.max(2 * this.lane.concurrency(), 8);
    const wanted = this.lane.sendQueues.flatMap((track) => {
      const query = this.batcher
        ? this.batcher.query(track, now)
        : track.cursor.query(track.length, baseSize, now);
      return query ? [{ track, query }] : [];
    });
    return wanted.length > 0 ? () => this.claim(wanted) : undefined;
  }

  private async claim(wanted: { track: SendQueue; query: QueueClaimQuery }[]) {
    const { id, claimed: held } = this.lane;
    const askedAt = performance.now();
    const { revision, tracks } = await this.host.store.claim({
      lane: id,
      held: wanted.length > 0 ? held.list() : [],
      tracks: wanted.map(({ query }) => query),
    });
    // A slow answer is older than it looks, but must still allow a moment's sending.
    this.checkedAt = Math.max(askedAt, performance.now() - SETTINGS_TRUSTED_MS / 2);
    this.outdated = revision !== this.lane.revision;
    if (this.outdated) return;
    wanted.forEach(({ track, query }, index) => {
      track.cursor.advance(query, tracks[index]!, Date.now());
      if (!this.batcher) this.accept(track, tracks[index]!.rows);
    });
    if (!this.batcher) return;
    const claims = wanted.map(({ track }, index) => ({ track, rows: tracks[index]!.rows }));
    await this.batcher.enqueueBatches(claims, (track, rows) => this.accept(track, rows));
  }

  private accept(track: SendQueue, rows: ClaimedDelivery[]): void {
    const { id, claimed: held } = this.lane;
    const blocked = new Map<string, ClaimedDelivery[]>();
    for (const delivery of rows) {
      if (!held.admit(delivery)) this.lane.deferred(track, delivery);
      else if (!delivery.blocked) track.add({ delivery, isProbe: false });
      else if (blocked.has(delivery.chain!)) blocked.get(delivery.chain!)!.push(delivery);
      else blocked.set(delivery.chain!, [delivery]);
    }
    for (const [chain, deliveries] of blocked) {
      const position = Math.min(...deliveries.map((delivery) => delivery.position));
      void this.host.store.recorder.submit({ lane: id, chain, position }).then(() => {
        for (const delivery of deliveries) held.forget(delivery);
        // If the chain's head ended first, these were not parked and are due where they were.
        track.cursor.rewind(deliveries[0]!.dueAt);
        this.lane.changed();
      });
    }
  }

  private async probe(): Promise<void> {
    const { id, claimed: held, state, sendQueues: tracks } = this.lane;
    const { until } = state.open!;
    const cooled = Date.now() >= until;
    const lookBackMs = cooled || !this.searchedTypes ? null : PROBE_LOOK_BACK_MS;
    const query = { lane: id, held: held.list(), failedTypes: state.failedTypes, cooled, lookBackMs };
    const delivery = await this.host.store.findProbe(query);
    await this.claim([]);
    if (this.outdated) return;
    this.searchedTypes = !delivery;
    const job = delivery && (this.batcher ? await this.batcher.probe(delivery) : { delivery });
    if (job && held.admit(job.delivery))
      tracks[0].add({ ...job, isProbe: this.lane.state.open !== undefined });
    else if (cooled) this.probedCooldown = until;
  }

  private async reload(): Promise<void> {
    const row = await this.host.store.acquire(this.lane.id);
    if (row?.leaseId !== this.host.lease.id) return this.lane.leave();
    this.lane.configure(row);
    this.outdated = false;
    this.woken = true;
  }

  private async rechain(): Promise<void> {
    await regroupDeliveries(this.host.runtime.db, this.lane.id, this.lane.revision, this.regroupTo!);
    this.regroupTo = undefined;
    this.woken = true;
  }

  private async recover(): Promise<void> {
    const { outage } = this.lane.state;
    await this.lane.recorded;
    const more = await expediteRetries(this.host.runtime.db, this.lane.id, outage!);
    if (!more && this.lane.state.outage === outage) this.lane.state.outage = undefined;
    this.lane.wake();
  }

  private async close(): Promise<void> {
    const ended = await this.host.runtime.db.transaction((store) =>
      endDeliveriesOfEndpoint(store, this.lane.id),
    );
    await this.claim([]);
    if (ended < END_DELIVERIES_PAGE_SIZE) return;
    this.woken = true;
    this.lookedAt = 0;
  }
}
