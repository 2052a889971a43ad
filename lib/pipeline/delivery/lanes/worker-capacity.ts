import { FairShare } from "./fair-share";

const MIB = 1024 * 1024;
/**
 * Keeps the event loop's turns short under heavy load. Another tenant's event needs about ten turns to be sent, and
 * short turns let a request's allocations die before the next garbage collection would copy them.
 */
const STARTS_PER_TURN = 64;
/** Payload memory that tenants with a backlog can fill. */
const BACKLOG_BYTES = { first: 42 * MIB, retry: 18 * MIB };
/** The worker's limit, 256 MiB in all. The rest of it is reserved for tenants that hold nothing, one payload each. */
const MAX_BYTES = { first: 176 * MIB, retry: 80 * MIB };

export interface CapacityShare {
  /** Requests in flight. */
  slots: FairShare;
  /** Payloads in memory. */
  bytes: FairShare;
}

export type WorkerCapacity = Record<"first" | "retry", CapacityShare>;

/** Retries and replays have separate capacity, so that they never delay a first attempt. */
export function createWorkerCapacity(slots: number): WorkerCapacity {
  const retrySlots = Math.ceil(slots / 5);
  return { first: shareOf("first", slots - retrySlots), retry: shareOf("retry", retrySlots) };
}

function shareOf(kind: keyof WorkerCapacity, slots: number): CapacityShare {
  return {
    slots: new FairShare(slots, Math.floor(slots / 10), STARTS_PER_TURN),
    bytes: new FairShare(MAX_BYTES[kind], MAX_BYTES[kind] - BACKLOG_BYTES[kind]),
  };
}
