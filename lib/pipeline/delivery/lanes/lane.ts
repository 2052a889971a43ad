import type { AttemptOutcome } from "@/lib/pipeline/delivery/attempt-outcome";
import type { Placement } from "@/lib/pipeline/delivery/placement/placement";
import { concurrencyOf, nextStartAt } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { LaneRow } from "@/lib/pipeline/delivery/sql/acquire-lanes";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import { logAttempt } from "@/lib/pipeline/telemetry/log-attempt";
import { meterOf } from "@/lib/pipeline/telemetry/meters";
import { ClaimedSet } from "./claimed-set";
import { acquiredLaneState, laneSetupOf, reconfiguredLaneState, type LaneSetup } from "./lane-setup";
import { unblockedAt, type LaneState } from "./lane-state";
import type { LaneServices } from "./lane-view";
import { Prefetcher, type PrefetchingLane } from "./prefetcher";
import { SendQueue, type QueuedDelivery, type SendQueueOwner } from "./send-queue";
import { Sender, type SendingLane } from "./sender";
import { WakeTimer } from "./wake-timer";
import type { WorkerCapacity } from "./worker-capacity";

/** A lane that must wait longer than this keeps nothing claimed. */
const LONG_WAIT_MS = 2000;
const STALLED_POLL_MS = 250;
/** If the clock is set back by more than this, the lane is released and acquired again, which resets its timers. */
const MAX_CLOCK_STEP_MS = 1000;
/** While first attempts are waiting, retries get one start in this many. They also leave this part of the slots free. */
const RETRY_ONE_IN = 5;

/**
 * - `sending`: claims due deliveries and sends them.
 * - `waiting`: leaves deliveries in the database. The endpoint is paused, unverified, suspended or pulled from.
 * - `closing`: ends pending deliveries without sending them. The endpoint is disabled or deleted.
 * - `draining`: starts nothing, and is released once the attempts in flight are recorded.
 *
 * The endpoint's settings choose among the first three, and such a lane is released when it has been idle for a while.
 */
type LaneStatus = LaneSetup["mode"] | "draining";

export interface LaneHost extends LaneServices {
  readonly capacity: WorkerCapacity;
  readonly placement: Placement;
  /** How long a lane with nothing to send is kept. */
  idleMs(): number;
  /** `sendableAt` is when the lane can send what is already due; `nextDueAt` is when more falls due. */
  release(lane: Lane, sendableAt: number, nextDueAt: number): void;
}

/**
 * Delivers to one endpoint. Only one worker owns a lane at a time, so the endpoint's limits are local decisions.
 * A delivery moves one way: `Prefetcher` claims, `SendQueue` queues, `Sender` sends and classifies, `Recorder` records.
 */
export class Lane implements PrefetchingLane, SendQueueOwner, SendingLane {
  readonly id: string;
  readonly tenantId: number;
  readonly claimed = new ClaimedSet();
  /** Retries are listed first, because only they yield when it is not their turn. */
  readonly queues: [retries: SendQueue, firstAttempts: SendQueue];
  revision!: number;
  holdsVersion!: string | null;
  tier!: string;
  pool!: string | null;
  suspension!: LaneRow["suspension"];
  setup!: LaneSetup;
  state: LaneState;
  activeAt = Date.now();
  /** Resolves when every outcome so far is in the database. */
  recorded: Promise<void> = Promise.resolve();

  private status: LaneStatus = "waiting";
  /** A hold covers this endpoint. Other lanes skip the check of their deliveries. */
  private mayBeHeld = false;
  private readonly prefetcher: Prefetcher;
  private readonly sender: Sender;
  private readonly timer = new WakeTimer(() => this.tick());
  private firstAttemptsSinceRetry = 0;
  private tickedAt = 0;

  constructor(
    row: LaneRow,
    private readonly host: LaneHost,
  ) {
    const { capacity } = host;
    this.id = row.id;
    this.tenantId = row.tenantId;
    this.queues = [new SendQueue(true, capacity.retry, this), new SendQueue(false, capacity.first, this)];
    this.prefetcher = new Prefetcher(this, host);
    this.sender = new Sender(this, host.runtime);
    this.state = acquiredLaneState(row, Date.now());
    this.configure(row);
  }

  get inFlight(): number {
    return this.queues[0].inFlight + this.queues[1].inFlight;
  }

  get hasBacklog(): boolean {
    return this.queues[0].length + this.queues[1].length > 0;
  }

  get settingsAreFresh(): boolean {
    return this.prefetcher.settingsAreFresh;
  }

  /** While the circuit breaker is open, anything that is queued or being transformed is a probe. */
  get hasProbe(): boolean {
    return this.sender.isProbing || this.sender.isTransforming || this.hasBacklog;
  }

  configure(row: LaneRow): void {
    this.revision = row.revision;
    this.holdsVersion = row.holdsVersion;
    this.mayBeHeld = row.mayBeHeld;
    this.tier = row.tier;
    this.pool = row.pool;
    this.suspension = row.suspension;
    this.setup = laneSetupOf(this.host.runtime, row);
    this.state = reconfiguredLaneState(this.state, row, this.setup, Date.now());
    if (this.status !== "draining") this.status = this.configuredStatus();
    this.prefetcher.configure(row);
    this.setup.onWake?.();
    for (const queue of this.queues) {
      queue.remove();
      queue.cursor.rewind();
    }
    this.scheduleTick();
  }

  /** A publish brings first attempts only. */
  wake(published = false): void {
    if (!published) this.queues[0].cursor.wake();
    this.queues[1].cursor.wake();
    this.prefetcher.wake();
    this.setup.onWake?.();
    this.scheduleTick();
  }

  drain(): void {
    this.status = "draining";
    this.scheduleTick();
  }

  cancelDrain(): void {
    this.status = this.configuredStatus();
    this.wake();
  }

  keepAlive(now: number): void {
    this.activeAt = now;
  }

  scheduleTick(): void {
    this.timer.soon();
  }

  concurrency(): number {
    return this.setup.client ? concurrencyOf(this.state, this.setup.client.config) : 0;
  }

  freeSlots(): number {
    return this.concurrency() - this.inFlight;
  }

  isFull(queue: SendQueue): boolean {
    if (this.freeSlots() <= 0) return true;
    if (!queue.isRetry) return false;
    const slots = this.concurrency();
    return queue.inFlight >= Math.max(slots - Math.ceil(slots / RETRY_ONE_IN), 1);
  }

  maySendAt(now: number): boolean {
    return !this.isStalled() && this.sendableAt(now) <= now;
  }

  mayStart(queue: SendQueue): boolean {
    if (this.freeSlots() <= 0 || this.sender.isTransforming || !this.maySendAt(Date.now())) return false;
    if (this.state.open) return queue.nextIsProbe;
    if (!queue.isRetry) return true;
    const isRetryTurn = this.queues[1].length === 0 || this.firstAttemptsSinceRetry >= RETRY_ONE_IN - 1;
    return isRetryTurn && !this.isFull(queue);
  }

  withoutHeld(deliveries: ClaimedDelivery[]): Promise<ClaimedDelivery[]> | ClaimedDelivery[] {
    return this.mayBeHeld && deliveries.length > 0 ? this.host.store.withoutHeld(deliveries) : deliveries;
  }

  confirmSettings(): Promise<boolean> {
    return this.prefetcher.confirmSettings();
  }

  load(queued: QueuedDelivery, queue: SendQueue): Promise<Message | undefined> {
    return this.prefetcher.loadPayload(queued, queue);
  }

  send(queued: Required<QueuedDelivery>, queue: SendQueue): Promise<void> {
    this.firstAttemptsSinceRetry = queue.isRetry ? 0 : this.firstAttemptsSinceRetry + 1;
    this.activeAt = Date.now();
    return this.sender.send(queued, queue, this.activeAt);
  }

  record(outcome: AttemptOutcome): void {
    const { delivery } = outcome;
    const { nextState } = outcome.classification;
    this.activeAt = outcome.at;
    logAttempt(this.host.runtime.log, outcome);
    this.recorded = this.host.store.recorder.submit(outcome).then(() => {
      meterOf(this.tier).recorded(outcome);
      this.claimed.release(delivery);
      if (nextState.status === "pending") this.queues[0].cursor.wakeAt(Date.now() + nextState.delayMs);
      const unblocksGroup = delivery.chain !== null && nextState.status !== "pending";
      if (unblocksGroup || this.state.open || this.state.autoDisabled || this.status === "closing")
        this.wake();
      this.scheduleTick();
    });
  }

  private configuredStatus(): LaneStatus {
    return this.host.placement.serves(this) ? this.setup.mode : "draining";
  }

  private isStalled(): boolean {
    return !this.host.lease.isValid || this.host.store.recorder.isBacklogged;
  }

  private sendableAt(now: number): number {
    if (this.status !== "sending" || this.state.autoDisabled) return Infinity;
    return nextStartAt(this.state, this.setup.client!.config, now);
  }

  private tick(): void {
    const now = Date.now();
    if (now < this.tickedAt - MAX_CLOCK_STEP_MS) this.status = "draining";
    this.tickedAt = now;
    const sendableAt = this.sendableAt(now);
    const canSendSoon = sendableAt <= now + LONG_WAIT_MS;
    for (const queue of this.queues) {
      if (!canSendSoon) queue.remove();
      else if (this.state.open) queue.remove(({ isProbe }) => !isProbe);
      queue.requestCapacity();
    }

    const isDraining = this.status === "draining";
    const prefetchAt = isDraining ? Infinity : this.prefetcher.prefetch(now, canSendSoon);
    const releaseAt = isDraining ? now : this.activeAt + this.host.idleMs();
    const isIdle = this.claimed.size === 0 && this.prefetcher.isIdle;
    if (isIdle && releaseAt <= now && (isDraining || this.prefetcher.isUpToDate)) return this.release(now);
    this.timer.at(
      Math.min(
        prefetchAt,
        isIdle && releaseAt > now ? releaseAt : Infinity,
        sendableAt > now ? sendableAt - (canSendSoon ? 0 : LONG_WAIT_MS) : Infinity,
        this.hasBacklog && this.isStalled() ? now + STALLED_POLL_MS : Infinity,
      ),
    );
  }

  private release(now: number): void {
    this.timer.stop();
    const { state, setup, host } = this;
    if (this.status === "draining") return host.release(this, now, Infinity);
    if (setup.mode === "waiting") return host.release(this, now + setup.recheckMs, Infinity);
    if (setup.mode === "closing") return host.release(this, Infinity, Infinity);
    const blockedUntil = unblockedAt(state, setup.client.config, now);
    if (state.open) return host.release(this, blockedUntil > now ? blockedUntil : Infinity, Infinity);
    const nextDueAt = Math.min(...this.queues.map(({ cursor }) => cursor.dueAt));
    host.release(this, nextDueAt <= blockedUntil ? blockedUntil : Infinity, nextDueAt);
  }
}
