import { configOf } from "@/lib/engine/endpoint";
import { Gatherer } from "@/lib/engine/gathering/gatherer";
import { notePause } from "@/lib/engine/policy/delay";
import { correctFutureTimes } from "@/lib/engine/policy/future-times";
import { aimAt, currentState, stateOfPullLane, type LaneState } from "@/lib/engine/policy/lane-state";
import { concurrencyOf, nextStartAt } from "@/lib/engine/policy/pace";
import type { Placement } from "@/lib/engine/pools/placement";
import type { LaneRow } from "@/lib/engine/sql/acquire-lanes";
import type { Claimed } from "@/lib/engine/sql/claim";
import { cancelDeliveries } from "@/lib/engine/sql/end-deliveries";
import type { Outcome } from "@/lib/engine/sql/record";
import { meterOf } from "@/lib/engine/telemetry/meters";
import type { Message } from "@/lib/engine/webhook/message";
import type { Runtime } from "@/lib/infra/runtime";
import { Alarm } from "./alarm";
import { Feeder } from "./feeder";
import { Held } from "./held";
import { setupOf, type LaneSetup } from "./lane-setup";
import type { LaneStore } from "./lane-store";
import type { Lease } from "./lease";
import { logOutcome } from "./log-outcome";
import { Sender } from "./sender";
import type { Shares } from "./shares";
import { Track, type Job, type TrackOwner } from "./track";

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
  shares: Shares;
  placement: Placement;
  /** How long a lane with nothing to send is kept. */
  idleMs(): number;
  /** `sendableAt` is when it can go on with what is due already; `nextDueAt`, when more falls due. */
  release(lane: Lane, sendableAt: number, nextDueAt: number): void;
}

/** One endpoint's sending, while this worker holds it. With a single holder, all of its limits are local. */
export class Lane implements TrackOwner {
  readonly id: string;
  readonly tenantId: number;
  readonly held = new Held();
  /** Retries come first, since they are the ones that hold back when it is not their turn. */
  readonly tracks: [retries: Track, firsts: Track];
  revision!: number;
  tier!: string;
  pool!: string | null;
  setup!: LaneSetup;
  state: LaneState;
  /** When a request last started or ended. */
  activeAt = Date.now();
  /** Settles when every outcome so far is in the database. */
  recorded: Promise<void> = Promise.resolve();

  private readonly feeder: Feeder;
  private readonly sender: Sender;
  private readonly alarm = new Alarm(() => this.advance());
  private readonly putOff = new Map<Track, number>();
  private firstsSinceRetry = 0;
  private leaving = false;
  private advancedAt = 0;

  constructor(
    row: LaneRow,
    private readonly host: LaneHost,
  ) {
    this.id = row.id;
    this.tenantId = row.tenantId;
    this.tracks = [new Track(true, host.shares.retry, this), new Track(false, host.shares.first, this)];
    this.feeder = new Feeder(this, host);
    this.sender = new Sender(this, host.runtime);
    this.state = currentState(row.state, row.mends, Date.now());
    correctFutureTimes(this.state, Date.now());
    // The last holder may have spent every token since it last wrote them down.
    if (row.orphaned) this.state.bucket = { tokens: 0, at: Date.now() };
    this.configure(row);
  }

  get inFlight(): number {
    return this.tracks[0].inFlight + this.tracks[1].inFlight;
  }

  get hasBacklog(): boolean {
    return this.tracks[0].length + this.tracks[1].length > 0;
  }

  get settingsAreFresh(): boolean {
    return this.feeder.settingsAreFresh;
  }

  get isProbing(): boolean {
    return this.sender.probeInFlight || this.sender.transforming || this.hasBacklog;
  }

  configure(row: LaneRow): void {
    this.revision = row.revision;
    this.tier = row.tier;
    this.pool = row.pool;
    this.leaving ||= !this.host.placement.serves(row);
    this.setup = setupOf(this.host.runtime, row);
    this.feeder.gatherer = Gatherer.of(this.host.runtime.db, this);
    this.feeder.rechainTo = row.rechain ? configOf(this.host.runtime.settings, row).ordering : undefined;
    this.state = currentState(this.state, row.mends, Date.now());
    aimAt(this.state, row.url);
    notePause(this.state, row.paused || row.suspended || row.unverifiedReason !== null, Date.now());
    if (row.kind === "pull") this.state = stateOfPullLane(row.mends);
    this.setup.onWake?.();
    if (this.setup.destination?.config.circuit_breaker === false) this.state.open = undefined;
    for (const track of this.tracks) {
      track.remove();
      track.scan.rewind();
    }
    this.changed();
  }

  /** A publish brings first attempts only. */
  wake(published = false): void {
    if (!published) this.tracks[0].scan.wake();
    this.tracks[1].scan.wake();
    this.feeder.wake();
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
  deferred(track: Track, { dueAt }: Claimed): void {
    this.putOff.set(track, Math.min(dueAt, this.putOff.get(track) ?? Infinity));
  }

  concurrency(): number {
    return this.setup.destination ? concurrencyOf(this.state, this.setup.destination.config) : 0;
  }

  freeSlots(): number {
    return this.concurrency() - this.inFlight;
  }

  isFull(track: Track): boolean {
    if (this.freeSlots() <= 0) return true;
    if (!track.isRetry) return false;
    const slots = this.concurrency();
    return track.inFlight >= Math.max(slots - Math.ceil(slots / RETRY_ONE_IN), 1);
  }

  mayStart(track: Track): boolean {
    if (this.freeSlots() <= 0 || this.sender.transforming || !this.maySendAt(Date.now())) return false;
    if (this.state.open) return track.nextIsProbe;
    if (!track.isRetry) return true;
    const itsTurn = this.tracks[1].length === 0 || this.firstsSinceRetry >= RETRY_ONE_IN - 1;
    return itsTurn && !this.isFull(track);
  }

  async load(job: Job, track: Track): Promise<Message | undefined> {
    const { db } = this.host.runtime;
    const { deliveryId } = job.delivery;
    try {
      const message = await (job.batch?.load(this.host.store.load) ?? this.host.store.load(job.delivery));
      if (message) return message;
      await db.transaction((store) => cancelDeliveries(store, { deliveryId }, "payload_erased"));
    } catch (err) {
      this.feeder.failed(err);
    }
    track.remove((other) => other === job);
    return undefined;
  }

  forget(delivery: Claimed): void {
    this.held.forget(delivery);
    if (this.putOff.size === 0) return;
    for (const [track, dueAt] of this.putOff) track.scan.rewind(dueAt);
    this.putOff.clear();
  }

  begin(job: Required<Job>, track: Track): Promise<void> {
    this.firstsSinceRetry = track.isRetry ? 0 : this.firstsSinceRetry + 1;
    return this.sender.send(job, track);
  }

  maySendAt(now: number): boolean {
    return !this.isStalled() && this.sendableAt(now) <= now;
  }

  record(outcome: Outcome): void {
    const { delivery } = outcome;
    const { fate } = outcome.verdict;
    logOutcome(this.host.runtime.log, outcome);
    this.recorded = this.host.store.recorder.submit(outcome).then(() => {
      meterOf(this.tier).recorded(outcome);
      this.forget(delivery);
      if (fate.status === "pending") this.tracks[0].scan.wakeAt(Date.now() + fate.delayMs);
      const frees = delivery.chain !== null && fate.status !== "pending";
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
    for (const track of this.tracks) {
      if (!canTakeWork) track.remove();
      else if (this.state.open) track.remove(({ isProbe }) => !isProbe);
      track.askForShares();
    }

    const feedAt = this.leaving ? Infinity : this.feeder.feed(now, canTakeWork);
    const releaseAt = this.leaving ? now : this.activeAt + this.host.idleMs();
    const quiet = this.held.size === 0 && !this.feeder.busy;
    if (quiet && releaseAt <= now && (this.leaving || !this.feeder.isBehind)) return this.release(now);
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
    const nextDueAt = Math.min(...this.tracks.map(({ scan }) => scan.dueAt));
    if (this.leaving) return this.host.release(this, now, Infinity);
    if (setup.mode === "waiting") return this.host.release(this, now + (setup.restMs ?? 3_600_000), Infinity);
    if (!setup.destination) return this.host.release(this, Infinity, Infinity);
    const blockedUntil = Math.max(nextStartAt(state, setup.destination.config, now), state.open?.until ?? 0);
    if (state.open) return this.host.release(this, blockedUntil > now ? blockedUntil : Infinity, Infinity);
    this.host.release(this, nextDueAt <= blockedUntil ? blockedUntil : Infinity, nextDueAt);
  }
}
