export interface ShareRequester {
  readonly tenantId: number;
  /** How much it would take now. With 0 it leaves the line, and must ask again. */
  need(): number;
  grant(): void;
}

/** A tenant may hold up to this many times what it leaves free outside the reserve. */
const MOST_PER_FREE = 4;

/** Hands out something scarce round-robin by tenant, then by claimant, always keeping some for tenants that hold none. */
export class FairShare {
  private free: number;
  private readonly held = new Map<number, number>();
  /** Maps and sets keep their insertion order, so going to the back is a delete and an add. */
  private readonly lines = new Map<number, Set<ShareRequester>>();
  private scheduled = false;

  /**
   * `reserve` is only for tenants that hold nothing, one grant each. Beyond `grantsPerTurn`, the rest waits for the
   * event loop's next turn.
   */
  constructor(
    capacity: number,
    private readonly reserve: number,
    private readonly grantsPerTurn = Infinity,
  ) {
    this.free = capacity;
  }

  request(claimant: ShareRequester): void {
    const line = this.lines.get(claimant.tenantId);
    if (line) line.add(claimant);
    else this.lines.set(claimant.tenantId, new Set([claimant]));
    this.schedule();
  }

  release(tenantId: number, amount: number): void {
    this.book(tenantId, -amount);
    if (this.lines.size > 0) this.schedule();
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.handOut();
    });
  }

  private handOut(): void {
    let grants = 0;
    for (const [tenantId, line] of this.lines) {
      if (this.free <= 0) return;
      if (grants >= this.grantsPerTurn) return this.schedule();
      if (!this.allows(tenantId, 1)) continue;
      const granted = this.grantNext(tenantId, line);
      if (granted || line.size === 0) this.lines.delete(tenantId);
      if (!granted) continue;
      this.lines.set(tenantId, line);
      grants++;
    }
  }

  private grantNext(tenantId: number, line: Set<ShareRequester>): boolean {
    for (const claimant of line) {
      const amount = claimant.need();
      if (amount > 0 && !this.allows(tenantId, amount)) return false;
      line.delete(claimant);
      if (amount === 0) continue;
      line.add(claimant);
      this.book(tenantId, amount);
      claimant.grant();
      return true;
    }
    return false;
  }

  private allows(tenantId: number, amount: number): boolean {
    const held = this.held.get(tenantId);
    // Large amounts run out before small ones do.
    if (held === undefined) return amount <= Math.ceil(this.free / MOST_PER_FREE);
    return held + amount <= MOST_PER_FREE * (this.free - this.reserve - amount);
  }

  private book(tenantId: number, amount: number): void {
    const held = (this.held.get(tenantId) ?? 0) + amount;
    if (held > 0) this.held.set(tenantId, held);
    else this.held.delete(tenantId);
    this.free -= amount;
  }
}
