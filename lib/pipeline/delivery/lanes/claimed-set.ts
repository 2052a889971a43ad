import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";

/** The deliveries that a lane has claimed, from then until their outcome is recorded or they are let go. */
export class ClaimedSet {
  private readonly positions = new Set<number>();
  private readonly chains = new Set<string>();

  get size(): number {
    return this.positions.size;
  }

  list(): number[] {
    return [...this.positions];
  }

  hasOrderingGroupOf({ chain }: ClaimedDelivery): boolean {
    return chain !== null && this.chains.has(chain);
  }

  /**
   * False while another of its chain is held. The queue alone would not show that when the other was cancelled in
   * flight, or when two strict deliveries were committed out of turn.
   */
  admit({ position, chain, blocked }: ClaimedDelivery): boolean {
    if (chain !== null && !blocked) {
      if (this.chains.has(chain)) return false;
      this.chains.add(chain);
    }
    this.positions.add(position);
    return true;
  }

  forget({ position, chain, blocked }: ClaimedDelivery): void {
    this.positions.delete(position);
    if (chain !== null && !blocked) this.chains.delete(chain);
  }
}
