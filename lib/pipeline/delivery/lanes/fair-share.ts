export interface ShareRequester {
  readonly tenantId: number;
  /** The amount needed now. With 0, the requester is removed from the queue and must request again. */
  need(): number;
  grant(): void;
}

/** A tenant may hold up to this many times what it leaves free outside the reserve. */
const MAX_HELD_PER_FREE = 4;

/** Grants a limited resource round-robin by tenant, then by requester, and keeps some for tenants that hold none. */
export class FairShare {
  private free: number;
  private readonly held = new Map<number, number>();
  /** Maps and sets keep their insertion order, so going to the back is a delete and an add. */
  private readonly queues = new Map<number, Set<ShareRequester>>();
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

  request(requester: ShareRequester): void {
    const queue = this.queues.get(requester.tenantId);
    if (queue) queue.add(requester);
    else this.queues.set(requester.tenantId, new Set([requester]));
    this.schedule();
  }

  release(tenantId: number, amount: number): void {
    this.account(tenantId, -amount);
    if (this.queues.size > 0) this.schedule();
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.grantAll();
    });
  }

  private grantAll(): void {
    let grants = 0;
    for (const [tenantId, queue] of this.queues) {
      if (this.free <= 0) return;
      if (grants >= this.grantsPerTurn) return this.schedule();
      if (!this.allows(tenantId, 1)) continue;
      const granted = this.grantNext(tenantId, queue);
      if (granted || queue.size === 0) this.queues.delete(tenantId);
      if (!granted) continue;
      this.queues.set(tenantId, queue);
      grants++;
    }
  }

  private grantNext(tenantId: number, queue: Set<ShareRequester>): boolean {
    for (const requester of queue) {
      const amount = requester.need();
      if (amount > 0 && !this.allows(tenantId, amount)) return false;
      queue.delete(requester);
      if (amount === 0) continue;
      queue.add(requester);
      this.account(tenantId, amount);
      requester.grant();
      return true;
    }
    return false;
  }

  private allows(tenantId: number, amount: number): boolean {
    const held = this.held.get(tenantId);
    // Large amounts run out before small ones do.
    if (held === undefined) return amount <= Math.ceil(this.free / MAX_HELD_PER_FREE);
    return held + amount <= MAX_HELD_PER_FREE * (this.free - this.reserve - amount);
  }

  private account(tenantId: number, amount: number): void {
    const held = (this.held.get(tenantId) ?? 0) + amount;
    if (held > 0) this.held.set(tenantId, held);
    else this.held.delete(tenantId);
    this.free -= amount;
  }
}
