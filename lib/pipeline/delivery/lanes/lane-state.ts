import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { BreakerState } from "@/lib/pipeline/delivery/breaker/circuit-breaker";
import type { HealthState } from "@/lib/pipeline/delivery/breaker/endpoint-health";
import { nextStartAt, type RateLimiterState } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import type { SlaState } from "@/lib/pipeline/rollups/sla-attribution";

/**
 * What a lane knows about its receiver, saved in `lanes.state` for the next owner. Times are epoch milliseconds.
 * Nested values are replaced, never changed in place, so that a shallow copy is a snapshot.
 */
export interface LaneState extends BreakerState, RateLimiterState, HealthState, SlaState {
  /** A hash of the URL that this state describes. */
  target?: string;
}

/** The fields that have another name in `lanes.state`. Workers of two releases share that JSON during an upgrade. */
const STORED_NAMES: Record<string, string> = {
  resetCount: "mends",
  resetCountAtFailure: "mendsAtFailure",
  rejectedTypes: "refusedTypes",
  partialFailureAt: "pickyAt",
  internalOutage: "ownOutage",
  autoDisabled: "gaveUp",
  throttledSince: "spellSince",
  throttledUntil: "spellUntil",
  previouslyThrottledUntil: "freeBeforeSpell",
} satisfies Partial<Record<keyof LaneState, string>>;
const FIELD_NAMES = Object.fromEntries(
  Object.entries(STORED_NAMES).map(([field, stored]) => [stored, field]),
);

const renameKeys = (object: object, names: Record<string, string>): object =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [names[key] ?? key, value]));

export const storedLaneState = (state: LaneState) => renameKeys(state, STORED_NAMES);

export function restoreLaneState(stored: unknown, resetCount: number, now: number): LaneState {
  if (!stored) return newLaneState(resetCount);
  return applyBreakerReset(renameKeys(stored, FIELD_NAMES) as LaneState, resetCount, now);
}

export const newLaneState = (resetCount = 0): LaneState => ({
  resetCount,
  failures: 0,
  failedTypes: [],
  rejectedTypes: [],
});

/** A reset makes an open circuit breaker half-open, and gives an auto-disabled endpoint a fresh start. */
export function applyBreakerReset(state: LaneState, resetCount: number, now: number): LaneState {
  if (state.resetCount === resetCount) return state;
  if (state.autoDisabled) return newLaneState(resetCount);
  return {
    ...state,
    resetCount,
    internalOutage: undefined,
    open: state.open && { ...state.open, until: now },
  };
}

/** The earliest time at which both the rate limiter and the circuit breaker allow a request. */
export const unblockedAt = (state: LaneState, config: DeliveryConfig, now: number) =>
  Math.max(nextStartAt(state, config, now), state.open?.until ?? 0);
