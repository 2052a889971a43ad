import { newUuid } from "@/lib/contract/ids";
import { insertLease, renewLease, type PeerWorker } from "@/lib/pipeline/delivery/sql/leases";
import type { Sql } from "@/lib/platform/database/database";

/** Leaves time for the two clocks to run at different speeds. */
const TRUSTED_PART = 0.9;

/**
 * A worker's ownership of all its lanes. It is one row, so the cost of renewal does not grow with the number of lanes.
 */
export class Lease {
  readonly id = newUuid();
  /** Monotonic, and counted from before the renewal was sent, so that a frozen process wakes up to find it passed. */
  private validUntil = 0;

  private constructor(
    private readonly db: Sql,
    private readonly leaseMs: number,
  ) {}

  static async acquire(db: Sql, workerName: string, pool: string, leaseMs: number): Promise<Lease> {
    const lease = new Lease(db, leaseMs);
    const askedAt = performance.now();
    await insertLease(db, lease.id, workerName, pool, leaseMs);
    lease.validUntil = askedAt + leaseMs * TRUSTED_PART;
    return lease;
  }

  get isValid(): boolean {
    return performance.now() < this.validUntil;
  }

  /** Returns the other workers, or null if one of them has revoked this lease. */
  async renew(busyLanes: number): Promise<PeerWorker[] | null> {
    const askedAt = performance.now();
    const peers = await renewLease(this.db, this.id, this.leaseMs, busyLanes);
    this.validUntil = peers ? askedAt + this.leaseMs * TRUSTED_PART : 0;
    return peers;
  }
}
