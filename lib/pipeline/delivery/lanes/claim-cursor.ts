import {
  MAX_CLAIM_SIZE,
  type QueueClaimResult,
  type QueueClaimQuery,
} from "@/lib/pipeline/delivery/sql/claim";

/** A row shows up only when its statement commits, some time after its due time. */
const COMMIT_LAG_MS = 1000;
/** A pass from the very start finds those whose commit took longer than that. */
const FULL_PASS_EVERY_MS = 3000;
/** A lane that claims this seldom starts from the very start each time, and so owes no extra claim later. */
const SELDOM_MS = 500;

/** Knows whether, from where and how much to claim next from a lane's first attempts, or from its retries. */
export class ClaimCursor {
  private maybeDue = true;
  private nextDueAt = Infinity;
  private floor = 0;
  private rewoundTo = 0;
  private fullPassAt = 0;
  private owesFullPass = false;
  private size = 0;
  private lastFullClaimAt = 0;
  private lastClaimAt = 0;

  constructor(private readonly isRetry: boolean) {}

  /** When there may be something to claim. */
  get dueAt(): number {
    if (this.maybeDue) return 0;
    return Math.min(this.nextDueAt, this.owesFullPass ? this.fullPassAt + FULL_PASS_EVERY_MS : Infinity);
  }

  wake(): void {
    this.maybeDue = true;
  }

  wakeAt(time: number): void {
    this.nextDueAt = Math.min(this.nextDueAt, time);
  }

  /** Looks again from a due time that has been passed. */
  rewind(dueAt = 0): void {
    this.rewoundTo = Math.min(this.rewoundTo, dueAt);
    this.maybeDue = true;
  }

  /** What to claim now, if anything. Claims grow for a lane that empties them quickly, and shrink for a slow one. */
  query(buffered: number, baseSize: number, now: number): QueueClaimQuery | undefined {
    if (this.dueAt > now || buffered > this.size / 2) return undefined;
    const sinceFull = now - this.lastFullClaimAt;
    const wanted = sinceFull < 250 ? this.size * 2 : sinceFull > 1000 ? this.size >> 1 : this.size;
    this.size = Math.min(Math.max(wanted, baseSize, buffered + 1), MAX_CLAIM_SIZE);

    const fromStart = now - this.fullPassAt >= FULL_PASS_EVERY_MS || now - this.lastClaimAt >= SELDOM_MS;
    this.floor = fromStart ? 0 : Math.min(this.floor, this.rewoundTo);
    this.lastClaimAt = now;
    this.owesFullPass = this.floor > 0;
    if (this.floor === 0) this.fullPassAt = now;
    if (this.nextDueAt <= now) this.nextDueAt = Infinity;
    this.rewoundTo = Infinity;
    this.maybeDue = false;
    return { isRetry: this.isRetry, floor: this.floor, limit: this.size - buffered };
  }

  advance(
    { limit }: QueueClaimQuery,
    { rows, now: databaseNow, nextDueInMs }: QueueClaimResult,
    now: number,
  ): void {
    const full = rows.length === limit;
    this.floor = Math.min(full ? rows.at(-1)!.dueAt : Infinity, databaseNow - COMMIT_LAG_MS);
    if (nextDueInMs !== null) this.wakeAt(now + Math.ceil(nextDueInMs));
    if (full) this.lastFullClaimAt = now;
    this.maybeDue ||= full;
  }
}
