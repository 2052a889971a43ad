import type { LaneState } from "./lane-state";
import { MAX_INTERNAL_BACKOFF_MS } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";

/** Corrects times that were stored before the clock was set back, which would otherwise stall the lane until then. */
export function correctFutureTimes(state: LaneState, now: number): void {
  const { bucket, throttle, open, heldUntil, lastFailure, warned, internalOutage } = state;
  if (bucket && bucket.at > now) state.bucket = { ...bucket, at: now };
  if (throttle && throttle.changedAt > now) state.throttle = { ...throttle, changedAt: now };
  if (open && open.until > now + open.cooldownMs) state.open = { ...open, until: now + open.cooldownMs };
  if (warned && warned.at > now) state.warned = { ...warned, at: now };
  if (internalOutage && internalOutage.retryAt > now + MAX_INTERNAL_BACKOFF_MS)
    state.internalOutage = undefined;
  const aheadMs = Math.max(lastFailure?.at ?? 0, state.lastSuccessAt ?? 0) - now;
  if (heldUntil && aheadMs > 0) state.heldUntil = heldUntil - aheadMs;
  if (lastFailure && lastFailure.at > now) state.lastFailure = { ...lastFailure, at: now };
  for (const field of ["failingSince", "lastSuccessAt", "partialFailureAt"] as const) {
    if ((state[field] ?? 0) > now) state[field] = now;
  }
}
