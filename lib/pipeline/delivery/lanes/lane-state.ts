import type { AttemptErrorType } from "@/lib/contract/attempt-errors";

import { hash } from "node:crypto";

/**
 * What a lane remembers about its receiver. It outlives a change of holder. Times are epoch milliseconds.
 * Its fields are replaced, never changed in place, so that a shallow copy is a snapshot.
 */
export interface LaneState {
  /** The lane's `mends` count that this state has taken into account. */
  mends: number;
  /** A hash of the URL that this is about. */
  target?: string;
  bucket?: { tokens: number; at: number } | undefined;
  /** From a `Retry-After`. */
  heldUntil?: number | undefined;
  /** Set while requests fail in Hookhaul or its egress proxy. Nothing is sent before `retryAt`. */
  ownOutage?: { since: number; retryAt: number } | undefined;
  /** A concurrency below the endpoint's own, while the receiver recovers. */
  throttle?: { limit: number; changedAt: number } | undefined;
  /** First attempts that have failed in a row, and their event types. */
  failures: number;
  failedTypes: string[];
  /** Types that the receiver refuses while it takes others. */
  refusedTypes: string[];
  /** When the receiver last took an event right after refusing another. */
  pickyAt?: number | undefined;
  /** Set while the circuit is open. */
  open?: { until: number; cooldownMs: number; tryOtherTypes: boolean } | undefined;
  failingSince?: number | undefined;
  lastFailure?: { at: number; type: AttemptErrorType; message: string } | undefined;
  /** `mends` as of the last failure. */
  mendsAtFailure?: number | undefined;
  lastSuccessAt?: number | undefined;
  /** How many of the warnings before auto-disable were given, and when the last was. */
  warned?: { count: number; at: number } | undefined;
  /** This state ended in the endpoint being disabled. */
  gaveUp?: true | undefined;
  /** What failed in this time is still to be made due, now that the receiver is back. */
  outage?: { since: number; until: number } | undefined;
  /** The latest spell in which the receiver or its owner held the lane back, for the SLA report. */
  spellSince?: number | undefined;
  spellUntil?: number | undefined;
  /** When the spell before that ended. */
  freeBeforeSpell?: number | undefined;
  pausedAt?: number | undefined;
  /** The latest long time in which the head of a chain waited for Hookhaul. */
  stall?: { since: number; until: number } | undefined;
}

/** A lane's state as stored, brought up to date with any mending since. */
export function restoreLaneState(stored: unknown, mends: number, now: number): LaneState {
  const state = stored as LaneState | null;
  if (state?.mends === mends) return state;
  if (!state || state.gaveUp) return { mends, failures: 0, failedTypes: [], refusedTypes: [] };
  return { ...state, mends, ownOutage: undefined, open: state.open && { ...state.open, until: now } };
}

/** Nothing that was known of the URL holds, and a request that is still in flight to it changes nothing. */
export const stateOfPullLane = (mends: number): LaneState => ({
  ...restoreLaneState(null, mends, 0),
  target: "pull",
  // Whatever waits is waiting for the receiver to ask.
  pausedAt: 0,
});

/** What one receiver asked for does not bind another. */
export function setTargetUrl(state: LaneState, url: string): void {
  const target = hash("sha256", url, "base64").slice(0, 12);
  if (target !== (state.target ?? target)) state.heldUntil = state.throttle = undefined;
  state.target = target;
}
