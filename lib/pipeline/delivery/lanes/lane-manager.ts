import type { Placement } from "@/lib/pipeline/delivery/placement/placement";
import type { LaneRelease } from "@/lib/pipeline/delivery/sql/release-lanes";
import { isUnavailable, logLevelFor } from "@/lib/platform/database/errors";
import type { PublishedMessage } from "@/lib/platform/queues/queues";
import type { Runtime } from "@/lib/platform/process/runtime";
import { Lane, type LaneHost } from "./lane";
import { createLaneStore, type LaneStore, type StoreConnections } from "./lane-store";
import type { Lease } from "./lease";
import type { WorkerCapacity } from "./worker-capacity";

/** Taking a lane costs a write, so one that has gone quiet is kept for a while. */
const IDLE_MS = 5000;
const MOST_LANES = 20_000;
/** Time for another worker to take a lane that was handed back, with or without Redis. */
const HAND_BACK_MS = 2500;
/** A lane whose requests do not end within this stays where it is, rather than stall behind the slowest. */
const LONGEST_MOVE_MS = 1500;

/** The lanes held under one lease: takes them, wakes them and lets them go. */
export class LaneManager implements LaneHost {
  readonly store: LaneStore;
  /** While set, this worker has more than its part, and new lanes go to that one. */
  handOffTarget: string | undefined;

  private readonly lanes = new Map<string, Lane>();
  /** Lanes on their way in or out, and whether each was woken meanwhile. */
  private readonly moving = new Map<string, boolean>();
  private handedBack: { lane: string; to: string; until: number } | undefined;
  private readonly tooSlowToMove = new WeakSet<Lane>();
  private readonly stopListening: () => void;
  private whenEmpty: (() => void) | undefined;
  private drained: Promise<void> | undefined;

  constructor(
    readonly runtime: Runtime,
    readonly lease: Lease,
    readonly shares: WorkerCapacity,
    readonly placement: Placement,
    connections: StoreConnections,
  ) {
    this.store = createLaneStore(connections, lease.id, runtime, placement);
    this.stopListening = runtime.queues.subscribe<string[] | PublishedMessage>(lease.id, (told) =>
      Array.isArray(told)
        ? this.wake(told, { passedOn: true })
        : this.wake(told.published, { published: true }),
    );
  }

  get heldLanes(): Iterable<Lane> {
    return this.lanes.values();
  }

  get busyLanes(): Lane[] {
    return [...this.lanes.values()].filter((lane) => lane.hasBacklog);
  }

  wake(ids: string[], { passedOn = false, published = false } = {}): void {
    const unheld = ids.filter((id) => {
      if (this.moving.has(id)) this.moving.set(id, true);
      this.lanes.get(id)?.wake(published);
      return !this.moving.has(id) && !this.lanes.has(id) && !this.wasHandedBack(id);
    });
    if (unheld.length === 0 || this.drained) return;
    if (this.handOffTarget && !passedOn) return this.runtime.queues.sendMessage(this.handOffTarget, unheld);
    void this.acquire(unheld.slice(0, Math.max(MOST_LANES - this.lanes.size - this.moving.size, 0)));
  }

  /** One at a time, since a lane sends nothing while it changes hands. */
  handOffLane(to: string): void {
    if (this.handedBack?.until === Infinity) return;
    const candidates = this.busyLanes.filter((lane) => !this.tooSlowToMove.has(lane));
    const [lane] = candidates.sort((a, b) => b.activeAt - a.activeAt);
    if (!lane) return;
    this.handedBack = { lane: lane.id, to, until: Infinity };
    lane.leave();
    setTimeout(() => {
      if (this.lanes.get(lane.id) !== lane || this.drained) return;
      this.handedBack = undefined;
      this.tooSlowToMove.add(lane);
      lane.stay();
    }, LONGEST_MOVE_MS).unref();
  }

  /** Resolves when every attempt in flight is recorded and every lane released. */
  drain(): Promise<void> {
    return (this.drained ??= new Promise((resolve) => {
      this.stopListening();
      this.whenEmpty = resolve;
      for (const lane of this.lanes.values()) lane.leave();
      this.checkEmpty();
    }));
  }

  idleMs(): number {
    return this.lanes.size > MOST_LANES / 2 ? 100 : IDLE_MS;
  }

  release({ id, revision, state }: Lane, sendableAt: number, nextDueAt: number): void {
    this.lanes.delete(id);
    this.moving.set(id, false);
    const wakeInMs = sendableAt === Infinity ? null : sendableAt - Date.now();
    void this.letGo(
      { lane: id, revision, state, wakeInMs },
      sendableAt === Infinity ? nextDueAt : sendableAt,
    );
  }

  private async letGo(release: LaneRelease, wakeAt: number): Promise<void> {
    const { lane } = release;
    const { queues, log } = this.runtime;
    // If this fails the lane is still this lease's, and the sweep brings it back.
    await this.store
      .release(release)
      .catch((err: unknown) => log[logLevelFor(err)]({ err }, "cannot release a lane"));
    const woken = this.moving.get(lane);
    this.moving.delete(lane);
    if (this.handedBack?.lane === lane && this.handedBack.until === Infinity) {
      this.handedBack.until = Date.now() + HAND_BACK_MS;
      queues.sendMessage(this.handedBack.to, [lane]);
    } else if (woken && !this.drained) this.wake([lane]);
    else if (woken || wakeAt <= Date.now()) queues.wakeLanes([lane]);
    else if (wakeAt < Infinity) queues.wakeLaneAfter(lane, wakeAt - Date.now());
    this.checkEmpty();
  }

  private async acquire(ids: string[]): Promise<void> {
    const elsewhere = new Map<string, string[]>();
    await Promise.all(
      ids.map(async (id) => {
        this.moving.set(id, false);
        const row = await this.store.acquire(id).catch((err: unknown) => {
          if (!isUnavailable(err)) this.runtime.log.error({ err }, "cannot take a lane");
        });
        const woken = this.moving.get(id);
        this.moving.delete(id);
        const whose = row && (row.leaseId ?? this.placement.workerToWakeFor(row));
        if (row?.leaseId === this.lease.id) {
          const lane = new Lane(row, this);
          this.lanes.set(id, lane);
          if (this.drained) lane.leave();
        } else if (whose) {
          if (!elsewhere.has(whose)) elsewhere.set(whose, []);
          elsewhere.get(whose)!.push(id);
        } else if (row && woken) this.wake([id]);
      }),
    );
    for (const [holder, lanes] of elsewhere) this.runtime.queues.sendMessage(holder, lanes);
    this.checkEmpty();
  }

  private wasHandedBack(id: string): boolean {
    return this.handedBack?.lane === id && Date.now() < this.handedBack.until;
  }

  private checkEmpty(): void {
    if (this.lanes.size + this.moving.size === 0) this.whenEmpty?.();
  }
}
