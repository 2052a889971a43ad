import { FairShare } from "./fair-share";

const MIB = 1024 * 1024;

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
  return {
    first: { slots: new FairShare(slots - retrySlots), bytes: new FairShare(48 * MIB) },
    retry: { slots: new FairShare(retrySlots), bytes: new FairShare(16 * MIB) },
  };
}
