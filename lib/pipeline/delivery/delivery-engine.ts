import { DRAINING_BUSY_LANES, isUnresponsive, findLessLoadedPeer } from "./placement/load-balancing";
import { Placement } from "./placement/placement";
import { findDueLanes } from "./sql/find-due-lanes";
import { revokeLeases, type PeerWorker } from "./sql/leases";
import type { Sql } from "@/lib/platform/database/database";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { LaneManager } from "./lanes/lane-manager";
import { reserveConnections, type StoreConnections } from "./lanes/lane-store";
import { Lease } from "./lanes/lease";
import { createWorkerCapacity, type WorkerCapacity } from "./lanes/worker-capacity";

const SWEEP_EVERY_MS = 1000;
/** Each sweep overlaps the one before, since a row shows up only when its statement commits. */
const SWEEP_OVERLAP_MS = 2000;
const FULL_PASS_EVERY_MS = 15_000;
/** After a database outage every lease has run out. This gives the workers that are alive time to renew theirs. */
const RENEWALS_BEFORE_REVOKING = 3;

/** A worker's sending side: keeps its lease, finds due lanes without Redis, and takes over from dead workers. */
export class DeliveryEngine {
  /** By `performance.now()`. */
  sweepEndedAt = performance.now();
  private readonly shares: WorkerCapacity;
  private readonly storeDb: StoreConnections;
  private readonly leaseDb: Sql;
  private readonly placement: Placement;
  private holder!: LaneManager;
  /** Holders whose lease was revoked, still logging what they had in flight. */
  private revoked: Promise<unknown> = Promise.resolve();
  private peers: PeerWorker[] = [];
  private renewalsInARow = 0;
  private renewedAt = 0;
  private wasHeavier = false;
  private sweptAt: number | undefined;
  private fullPassAt = 0;
  private draining = false;
  private stopSweeping!: () => Promise<void>;
  private stopRenewing!: () => Promise<void>;

  private constructor(private readonly runtime: Runtime) {
    this.shares = createWorkerCapacity(runtime.settings.workerSlots);
    this.storeDb = reserveConnections(runtime.db);
    this.leaseDb = runtime.db.reserve(1, { timeoutMs: runtime.settings.leaseMs / 2 });
    this.placement = new Placement(runtime);
  }

  static async start(runtime: Runtime): Promise<DeliveryEngine> {
    const engine = new DeliveryEngine(runtime);
    await engine.placement.refresh();
    await engine.takeLease();
    engine.stopRenewing = repeat(runtime.log, "renew the lease", engine.renewEveryMs, () => engine.renew());
    engine.stopSweeping = repeat(runtime.log, "sweep", SWEEP_EVERY_MS, () => engine.sweep());
    return engine;
  }

  get isWorking(): boolean {
    return !this.draining && this.holder.lease.isValid;
  }

  get heldLanes() {
    return this.holder.heldLanes;
  }

  wake(lanes: string[]): void {
    this.holder.wake(lanes);
  }

  async drain(): Promise<void> {
    this.draining = true;
    await Promise.all([this.holder.drain(), this.stopSweeping()]);
    await this.stopRenewing();
    await this.revoked;
    await revokeLeases(this.runtime.db, this.holder.lease.id).catch((err: unknown) => {
      this.runtime.log.warn({ err }, "cannot end the lease, which is left to run out");
    });
  }

  private get renewEveryMs(): number {
    return Math.min(this.runtime.settings.leaseMs / 5, 1000);
  }

  private async takeLease(): Promise<void> {
    const { processName, settings } = this.runtime;
    const lease = await Lease.take(this.leaseDb, processName, settings.pool, settings.leaseMs);
    this.holder = new LaneManager(this.runtime, lease, this.shares, this.placement, this.storeDb);
    this.fullPassAt = 0;
    if (this.draining) await this.holder.drain();
  }

  private async renew(): Promise<void> {
    const { holder } = this;
    const busyLanes = this.draining ? DRAINING_BUSY_LANES : holder.busyLanes.length;
    const peers = await holder.lease.renew(busyLanes);
    if (!peers) {
      this.runtime.log.warn(
        "another worker has taken over this one's lanes; starting again with a new lease",
      );
      this.revoked = Promise.all([this.revoked, holder.drain()]);
      return this.takeLease();
    }
    const steady = performance.now() - this.renewedAt < 2.5 * this.renewEveryMs;
    this.renewalsInARow = steady ? this.renewalsInARow + 1 : 1;
    this.renewedAt = performance.now();
    this.peers = peers;

    const lighter = findLessLoadedPeer(busyLanes, this.placement.peersInPool(peers));
    // What was passed to a worker that has gone silent since may never have been taken.
    if (peers.some(({ id, silentMs }) => id === holder.handOffTarget && isUnresponsive(silentMs)))
      this.fullPassAt = 0;
    holder.handOffTarget = this.wasHeavier ? lighter : undefined;
    this.wasHeavier = lighter !== undefined;
    if (holder.handOffTarget && !this.draining) holder.handOffLane(holder.handOffTarget);
  }

  private async sweep(): Promise<void> {
    const { db, queues, log } = this.runtime;
    if (this.renewalsInARow >= RENEWALS_BEFORE_REVOKING && this.peers.some(({ expired }) => expired)) {
      const freed = await revokeLeases(db);
      if (freed.length > 0) log.warn({ lanes: freed.length }, "taking over the lanes of a silent worker");
      queues.wakeLanes(freed);
    }

    if (await this.placement.refresh()) this.fullPassAt = 0;
    const { holder } = this;
    const { servesLane } = this.placement;
    this.placement.releaseUnservedLanes(holder.heldLanes);
    if (this.sweptAt !== undefined) {
      const { lanes, now } = await findDueLanes(
        db,
        holder.lease.id,
        servesLane,
        this.sweptAt - SWEEP_OVERLAP_MS,
      );
      this.sweptAt = now;
      holder.wake(lanes);
    }
    if (Math.abs(Date.now() - this.fullPassAt) >= FULL_PASS_EVERY_MS) {
      const { lanes, now } = await findDueLanes(db, holder.lease.id, servesLane, undefined);
      this.sweptAt ??= now;
      this.fullPassAt = Date.now();
      holder.wake(lanes);
    }
    this.sweepEndedAt = performance.now();
  }
}
