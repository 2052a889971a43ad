import { FairShare } from "./fair-share";

const MIB = 1024 * 1024;
/**
 * Keeps the event loop's turns short under a flood. A quiet tenant's event needs about ten of them to leave, and what
 * a request allocates is dead before the next garbage collection, instead of being copied by it.
 */
const STARTS_PER_TURN = 64;

export interface Share {
  /** Requests in flight. */
  slots: FairShare;
  /** Payloads in memory. */
  bytes: FairShare;
}

export type Shares = Record<"first" | "retry", Share>;

/** Retries and replays have their own, so that no number of them delays a first attempt. */
export function createShares(slots: number): Shares {
  const retrySlots = Math.ceil(slots / 5);
  return { first: shareOf(slots - retrySlots, 56 * MIB), retry: shareOf(retrySlots, 24 * MIB) };
}

function shareOf(slots: number, bytes: number): Share {
  return {
    slots: new FairShare(slots, Math.floor(slots / 10), STARTS_PER_TURN),
    bytes: new FairShare(bytes, bytes / 4),
  };
}
