import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import type { ClaimCursor } from "./claim-cursor";

/** The deliveries that a lane has claimed, until each is recorded or returned to the database unsent. */
export class ClaimedSet {
  private readonly positions = new Set<number>();
  private readonly orderingGroups = new Set<string>();
  /** For each cursor, the earliest due time among its deferred deliveries. */
  private readonly deferred = new Map<ClaimCursor, number>();

  get size(): number {
    return this.positions.size;
  }

  list(): number[] {
    return [...this.positions];
  }

  hasOrderingGroupOf({ chain }: ClaimedDelivery): boolean {
    return chain !== null && this.orderingGroups.has(chain);
  }

  /**
   * Returns false while another delivery of the ordering group is claimed. The database does not show that conflict if
   * the other delivery was canceled in flight, or if two strictly ordered deliveries were committed out of order.
   */
  admit({ position, chain, blocked }: ClaimedDelivery): boolean {
    if (chain !== null && !blocked) {
      if (this.orderingGroups.has(chain)) return false;
      this.orderingGroups.add(chain);
    }
    this.positions.add(position);
    return true;
  }

  /** Has a delivery that was not admitted be claimed again after the next release. */
  defer({ dueAt }: ClaimedDelivery, cursor: ClaimCursor): void {
    this.deferred.set(cursor, Math.min(dueAt, this.deferred.get(cursor) ?? Infinity));
  }

  release({ position, chain, blocked }: ClaimedDelivery): void {
    this.positions.delete(position);
    if (chain !== null && !blocked) this.orderingGroups.delete(chain);
    if (this.deferred.size === 0) return;
    for (const [cursor, dueAt] of this.deferred) cursor.rewind(dueAt);
    this.deferred.clear();
  }
}
