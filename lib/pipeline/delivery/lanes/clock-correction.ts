import type { LaneState } from "./lane-state";
import { MAX_DELAY_MS } from "@/lib/pipeline/delivery/retries/internal-failure";

/** Corrects times that were stored before the clock was set back, which would otherwise stall the lane until then. */
export function correctFutureTimes(state: LaneState, now: number): void {
  const { bucket, throttle, open, heldUntil, lastFailure, warned, ownOutage } = state;
  if (bucket && bucket.at > now) state.bucket = { ...bucket, at: now };
  if (throttle && throttle.changedAt > now) state.throttle = { ...throttle, changedAt: now };
  if (open && open.until > now + open.cooldownMs) state.open = { ...open, until: now + open.cooldownMs };
  if (warned && warned.at > now) state.warned = { ...warned, at: now };
  if (ownOutage && ownOutage.retryAt > now + MAX_DELAY_MS) state.ownOutage = undefined;
  const aheadMs = Math.max(lastFailure?.at ?? 0, state.lastSuccessAt ?? 0) - now;
  if (heldUntil && aheadMs > 0) state.heldUntil = heldUntil - aheadMs;
  if (lastFailure && lastFailure.at > now) state.lastFailure = { ...lastFailure, at: now };
  for (const field of ["failingSince", "lastSuccessAt", "pickyAt"] as const) {
    if ((state[field] ?? 0) > now) state[field] = now;
  }
}
