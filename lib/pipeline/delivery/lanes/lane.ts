import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import { Batcher } from "@/lib/pipeline/delivery/batching/batcher";
import { recordPause } from "@/lib/pipeline/rollups/sla-attribution";
import { correctFutureTimes } from "./clock-correction";
import { setTargetUrl, restoreLaneState, stateOfPullLane, type LaneState } from "./lane-state";
import { concurrencyOf, nextStartAt } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import type { Placement } from "@/lib/pipeline/delivery/placement/placement";
import type { LaneRow } from "@/lib/pipeline/delivery/sql/acquire-lanes";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import { cancelDeliveries } from "@/lib/pipeline/delivery/sql/end-deliveries";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/sql/record-attempts";
import { meterOf } from "@/lib/pipeline/telemetry/meters";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { Runtime } from "@/lib/platform/process/runtime";
import { WakeTimer } from "./wake-timer";
import { Prefetcher } from "./prefetcher";
import { ClaimedSet } from "./claimed-set";
import { laneSetupOf, type LaneSetup } from "./lane-setup";
import type { LaneStore } from "./lane-store";
import type { Lease } from "./lease";
import { logAttempt } from "@/lib/pipeline/telemetry/log-attempt";
import { Sender } from "./sender";
import type { WorkerCapacity } from "./worker-capacity";
import { SendQueue, type QueuedDelivery, type SendQueueOwner } from "./send-queue";

/** A lane that must wait longer than this keeps nothing claimed. */
const LONG_WAIT_MS = 2000;
const STALLED_POLL_MS = 250;
/** If the clock is set back by more than this, the lane is released and taken again, which resets its timers. */
const MAX_CLOCK_STEP_MS = 1000;
/** While first attempts are waiting, retries get one start in this many. They also leave this part of the slots free. */
const RETRY_ONE_IN = 5;

export interface LaneHost {
  runtime: Runtime;
  lease: Lease;
  store: LaneStore;
  shares: WorkerCapacity;
  placement: Placement;
  /** How long a lane with nothing to send is kept. */
  idleMs(): number;
  /** `sendableAt` is when it can go on with what is due already; `nextDueAt`, when more falls due. */
  release(lane: Lane, sendableAt: number, nextDueAt: number): void;
}

/** One endpoint's sending, while this worker holds it. With a single holder, all of its limits are local. */
export class Lane implements SendQueueOwner {
  readonly id: string;
  readonly tenantId: number;
  readonly claimed = new ClaimedSet();
  /** Retries come first, since they are the ones that hold back when it is not their turn. */
  readonly sendQueues: [retries: SendQueue, firsts: SendQueue];
  revision!: number;
  tier!: string;
  pool!: string | null;
  setup!: LaneSetup;
  state: LaneState;
  /** When a request last started or ended. */
  activeAt = Date.now();
  /** Settles when every outcome so far is in the database. */
  recorded: Promise<void> = Promise.resolve();

  private readonly prefetcher: Prefetcher;
  private readonly sender: Sender;
  private readonly alarm = new WakeTimer(() => this.advance());
  private readonly putOff = new Map<SendQueue, number>();
  private firstsSinceRetry = 0;
  private leaving = false;
  private advancedAt = 0;

  constructor(
    row: LaneRow,
    private readonly host: LaneHost,
  ) {
    this.id = row.id;
    this.tenantId = row.tenantId;
    this.sendQueues = [
      new SendQueue(true, host.shares.retry, this),
      new SendQueue(false, host.shares.first, this),
    ];
    this.prefetcher = new Prefetcher(this, host);
    this.sender = new Sender(this, host.runtime);
    this.state = restoreLaneState(row.state, row.mends, Date.now());
    correctFutureTimes(this.state, Date.now());
    // The last holder may have spent every token since it last wrote them down.
    if (row.orphaned) this.state.bucket = { tokens: 0, at: Date.now() };
    this.configure(row);
  }

  get inFlight(): number {
    return this.sendQueues[0].inFlight + this.sendQueues[1].inFlight;
  }

  get hasBacklog(): boolean {
    return this.sendQueues[0].length + this.sendQueues[1].length > 0;
  }

  get settingsAreFresh(): boolean {
    return this.prefetcher.settingsAreFresh;
  }

  get isProbing(): boolean {
    return this.sender.probeInFlight || this.sender.transforming || this.hasBacklog;
  }

  configure(row: LaneRow): void {
    this.revision = row.revision;
    this.tier = row.tier;
    this.pool = row.pool;
    this.leaving ||= !this.host.placement.serves(row);
    this.setup = laneSetupOf(this.host.runtime, row);
    this.prefetcher.batcher = Batcher.of(this.host.runtime.db, this);
    this.prefetcher.regroupTo = row.rechain
      ? deliveryConfigOf(this.host.runtime.settings, row).ordering
      : undefined;
    this.state = restoreLaneState(this.state, row.mends, Date.now());
    setTargetUrl(this.state, row.url);
    recordPause(this.state, row.paused || row.suspended || row.unverifiedReason !== null, Date.now());
    if (row.kind === "pull") this.state = stateOfPullLane(row.mends);
    this.setup.onWake?.();
    if (this.setup.destination?.config.circuit_breaker === false) this.state.open = undefined;
    for (const track of this.sendQueues) {
      track.remove();
      track.cursor.rewind();
    }
    this.changed();
  }

  /** A publish brings first attempts only. */
  wake(published = false): void {
    if (!published) this.sendQueues[0].cursor.wake();
    this.sendQueues[1].cursor.wake();
    this.prefetcher.wake();
    this.setup.onWake?.();
    this.changed();
  }

  /** Sends nothing more, and is released once what is in flight has been recorded. */
  leave(): void {
    this.leaving = true;
    this.changed();
  }

  stay(): void {
    this.leaving = !this.host.placement.serves(this);
    this.wake();
  }

  changed(): void {
    this.alarm.soon();
  }

  /** A claimed delivery must wait for another of its chain, and is claimed again once that is recorded. */
  deferred(track: SendQueue, { dueAt }: ClaimedDelivery): void {
    this.putOff.set(track, Math.min(dueAt, this.putOff.get(track) ?? Infinity));
  }

  concurrency(): number {
    return this.setup.destination ? concurrencyOf(this.state, this.setup.destination.config) : 0;
  }

  freeSlots(): number {
    return this.concurrency() - this.inFlight;
  }

  isFull(track: SendQueue): boolean {
    if (this.freeSlots() <= 0) return true;
    if (!track.isRetry) return false;
    const slots = this.concurrency();
    return track.inFlight >= Math.max(slots - Math.ceil(slots / RETRY_ONE_IN), 1);
  }

  mayStart(track: SendQueue): boolean {
    if (this.freeSlots() <= 0 || this.sender.transforming || !this.maySendAt(Date.now())) return false;
    if (this.state.open) return track.nextIsProbe;
    if (!track.isRetry) return true;
    const itsTurn = this.sendQueues[1].length === 0 || this.firstsSinceRetry >= RETRY_ONE_IN - 1;
    return itsTurn && !this.isFull(track);
  }

  async load(job: QueuedDelivery, track: SendQueue): Promise<Message | undefined> {
    const { db } = this.host.runtime;
    const { deliveryId } = job.delivery;
    try {
      const message = await (job.batch?.load(this.host.store.load) ?? this.host.store.load(job.delivery));
      if (message) return message;
      await db.transaction((store) => cancelDeliveries(store, { deliveryId }, "payload_erased"));
    } catch (err) {
      this.prefetcher.failed(err);
    }
    track.remove((other) => other === job);
    return undefined;
  }

  forget(delivery: ClaimedDelivery): void {
    this.claimed.forget(delivery);
    if (this.putOff.size === 0) return;
    for (const [track, dueAt] of this.putOff) track.cursor.rewind(dueAt);
    this.putOff.clear();
  }

  begin(job: Required<QueuedDelivery>, track: SendQueue): Promise<void> {
    this.firstsSinceRetry = track.isRetry ? 0 : this.firstsSinceRetry + 1;
    return this.sender.send(job, track);
  }

  maySendAt(now: number): boolean {
    return !this.isStalled() && this.sendableAt(now) <= now;
  }

  record(outcome: AttemptOutcome): void {
    const { delivery } = outcome;
    const { nextState } = outcome.classification;
    logAttempt(this.host.runtime.log, outcome);
    this.recorded = this.host.store.recorder.submit(outcome).then(() => {
      meterOf(this.tier).recorded(outcome);
      this.forget(delivery);
      if (nextState.status === "pending") this.sendQueues[0].cursor.wakeAt(Date.now() + nextState.delayMs);
      const frees = delivery.chain !== null && nextState.status !== "pending";
      if (frees || this.state.open || this.state.gaveUp || this.setup.mode === "closing") this.wake();
      this.changed();
    });
  }

  private isStalled(): boolean {
    return !this.host.lease.isValid || this.host.store.recorder.isBehind;
  }

  private sendableAt(now: number): number {
    if (this.leaving || this.state.gaveUp || !this.setup.destination) return Infinity;
    return nextStartAt(this.state, this.setup.destination.config, now);
  }

  private advance(): void {
    const now = Date.now();
    this.leaving ||= now < this.advancedAt - MAX_CLOCK_STEP_MS;
    this.advancedAt = now;
    const sendableAt = this.sendableAt(now);
    const canTakeWork = sendableAt <= now + LONG_WAIT_MS;
    for (const track of this.sendQueues) {
      if (!canTakeWork) track.remove();
      else if (this.state.open) track.remove(({ isProbe }) => !isProbe);
      track.askForShares();
    }

    const feedAt = this.leaving ? Infinity : this.prefetcher.prefetch(now, canTakeWork);
    const releaseAt = this.leaving ? now : this.activeAt + this.host.idleMs();
    const quiet = this.claimed.size === 0 && !this.prefetcher.busy;
    if (quiet && releaseAt <= now && (this.leaving || !this.prefetcher.isBehind)) return this.release(now);
    this.alarm.at(
      Math.min(
        feedAt,
        quiet && releaseAt > now ? releaseAt : Infinity,
        sendableAt > now ? sendableAt - (canTakeWork ? 0 : LONG_WAIT_MS) : Infinity,
        this.hasBacklog && this.isStalled() ? now + STALLED_POLL_MS : Infinity,
      ),
    );
  }

  private release(now: number): void {
    this.alarm.stop();
    const { state, setup } = this;
    const nextDueAt = Math.min(...this.sendQueues.map(({ cursor: scan }) => scan.dueAt));
    if (this.leaving) return this.host.release(this, now, Infinity);
    if (setup.mode === "waiting") return this.host.release(this, now + (setup.restMs ?? 3_600_000), Infinity);
    if (!setup.destination) return this.host.release(this, Infinity, Infinity);
    const blockedUntil = Math.max(nextStartAt(state, setup.destination.config, now), state.open?.until ?? 0);
    if (state.open) return this.host.release(this, blockedUntil > now ? blockedUntil : Infinity, Infinity);
    this.host.release(this, nextDueAt <= blockedUntil ? blockedUntil : Infinity, nextDueAt);
  }
}
