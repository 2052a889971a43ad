import { HookhaulError } from "@/lib/contract/errors";

const MIB = 1024 * 1024;
/** The limit for all request bodies in this process. Parsing and storing a body takes several times its size. */
const TOTAL_BYTES = 48 * MIB;
const CALLER_BYTES = 32 * MIB;
/** On top of the total, for callers that hold nothing. */
const RESERVE_BYTES = 16 * MIB;
const MAX_WAIT_MS = 5000;

interface Waiter {
  admission: BodyAdmission;
  bytes: number;
  admit(): void;
}

const heldByCaller = new Map<string | number, number>();
let heldInTotal = 0;
/** Newest first: after a burst or several stalled uploads, a new request waits for only one of them to finish. */
let waiters: Waiter[] = [];

/** One request's share of the memory that this process reserves for large bodies. */
export class BodyAdmission {
  private bytes = 0;
  private timer: NodeJS.Timeout | undefined;

  /** `caller` is a tenant, or an admin's key. */
  constructor(private readonly caller: string | number) {}

  static get isContended(): boolean {
    return waiters.length > 0;
  }

  /** Resolves once there is room for the body. */
  acquire(bytes: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.hasRoomFor(bytes)) return resolve(this.hold(bytes));
      waiters.unshift({ admission: this, bytes, admit: resolve });
      this.timer = setTimeout(() => {
        this.stopWaiting();
        const detail =
          "The server is busy with other large requests, and has not processed this request. Retry shortly.";
        reject(new HookhaulError("unavailable", detail, { retryAfterS: 1 }));
      }, MAX_WAIT_MS);
    });
  }

  /** Releases all but `keptBytes`, and admits the waiting requests that then fit. */
  release(keptBytes = 0): void {
    this.stopWaiting();
    if (this.bytes <= keptBytes) return;
    this.hold(keptBytes);
    for (const { admission, bytes, admit } of waiters.toSorted(
      (a, b) => a.admission.callerBytes - b.admission.callerBytes,
    )) {
      if (!admission.hasRoomFor(bytes)) continue;
      admission.stopWaiting();
      admission.hold(bytes);
      admit();
    }
  }

  private get callerBytes(): number {
    return heldByCaller.get(this.caller) ?? 0;
  }

  private hasRoomFor(bytes: number): boolean {
    const held = this.callerBytes;
    return (
      held + bytes <= CALLER_BYTES && heldInTotal + bytes <= TOTAL_BYTES + (held === 0 ? RESERVE_BYTES : 0)
    );
  }

  private hold(bytes: number): void {
    const held = this.callerBytes + bytes - this.bytes;
    if (held > 0) heldByCaller.set(this.caller, held);
    else heldByCaller.delete(this.caller);
    heldInTotal += bytes - this.bytes;
    this.bytes = bytes;
  }

  private stopWaiting(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    waiters = waiters.filter(({ admission }) => admission !== this);
  }
}
