import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";

type BreakerConfig = Exclude<DeliveryConfig["circuit_breaker"], false>;

export interface BreakerState {
  /** The last reset that was applied. A user action that may have fixed the receiver increments `lanes.mends`. */
  resetCount: number;
  /** Consecutive failed first attempts, and their event types. */
  failures: number;
  failedTypes: string[];
  /** Event types that the receiver rejects while it accepts others. */
  rejectedTypes: string[];
  /** When the receiver last accepted an event right after rejecting another. */
  partialFailureAt?: number | undefined;
  /** Set while the breaker is open or half-open. */
  open?: { until: number; cooldownMs: number; tryOtherTypes: boolean } | undefined;
  /** An outage that has ended, and whose retries have yet to be expedited. */
  outage?: { since: number; until: number } | undefined;
}

/**
 * - `closed`: deliveries are sent normally.
 * - `open`: deliveries wait for the cooldown. With `tryOtherTypes`, an event type that has not failed may probe early.
 * - `half-open`: one probe is sent at a time. A success closes the breaker, and a failure doubles the cooldown.
 */
export const breakerStatusOf = ({ open }: BreakerState, now: number) =>
  !open ? "closed" : now < open.until ? "open" : "half-open";

const MAX_COOLDOWN_MS = 300_000;
const MAX_TYPES = 16;
/** A receiver that recently accepted some events and rejected others needs many more rejections to count as down. */
const PARTIAL_FAILURE_MS = 60_000;
const PARTIAL_FAILURE_FACTOR = 10;

const including = (types: string[], added: string[]) => [...new Set([...types, ...added])].slice(-MAX_TYPES);

/**
 * Counts a failed first attempt. `rejected` means that the receiver itself responded, so other events may succeed: each
 * event type that has not failed yet is then tried without waiting for the cooldown.
 */
export function recordBreakerFailure(
  state: BreakerState,
  breaker: BreakerConfig,
  type: string,
  rejected: boolean,
  now: number,
): void {
  if (rejected && state.rejectedTypes.includes(type)) return;
  state.failures++;
  state.failedTypes = including(state.failedTypes, [type]);
  const isPartiallyFailing = rejected && now - (state.partialFailureAt ?? -Infinity) < PARTIAL_FAILURE_MS;
  if (state.open || state.failures < breaker.failures * (isPartiallyFailing ? PARTIAL_FAILURE_FACTOR : 1))
    return;
  state.open = { until: now + breaker.cooldown_ms, cooldownMs: breaker.cooldown_ms, tryOtherTypes: rejected };
}

/**
 * For a receiver that is down while its whole backlog is blocked by a few retries, so that failed first attempts never
 * reach the threshold. An untried delivery may still probe at once, in case only those retries are at fault.
 */
export function openForBacklog(state: BreakerState, { cooldown_ms }: BreakerConfig, now: number): void {
  if (state.open) return;
  state.failedTypes = [];
  state.open = { until: now + cooldown_ms, cooldownMs: cooldown_ms, tryOtherTypes: true };
}

/** `first` is set for a delivery's first attempt, because only a first attempt is evidence about its event type. */
export function recordProbeFailure(
  state: BreakerState,
  first: { type: string; rejected: boolean } | undefined,
  startedAt: number,
  now: number,
): void {
  if (!state.open) return;
  if (first) {
    state.failedTypes = including(state.failedTypes, [first.type]);
    state.open = { ...state.open, tryOtherTypes: first.rejected && state.failedTypes.length < MAX_TYPES };
  }
  if (breakerStatusOf(state, startedAt) === "open") return;
  const cooldownMs = Math.min(state.open.cooldownMs * 2, MAX_COOLDOWN_MS);
  state.open = { ...state.open, until: now + cooldownMs, cooldownMs };
}

export function closeCircuit(state: BreakerState): void {
  Object.assign(state, { failures: 0, failedTypes: [], open: undefined });
}

/** Closes the breaker. Returns true if that ends an outage, and false if the receiver was only partially failing. */
export function recordBreakerSuccess(
  state: BreakerState,
  type: string,
  startedAt: number,
  now: number,
): boolean {
  if (state.rejectedTypes.includes(type))
    state.rejectedTypes = state.rejectedTypes.filter((other) => other !== type);
  if (state.failures === 0 && !state.open) return false;
  const outage = breakerStatusOf(state, startedAt) === "half-open" || state.open?.tryOtherTypes === false;
  if (!outage) {
    state.partialFailureAt = now;
    if (state.open) {
      const others = state.failedTypes.filter((other) => other !== type);
      state.rejectedTypes = including(state.rejectedTypes, others);
    }
  }
  closeCircuit(state);
  return outage;
}

export function startRecovery(state: BreakerState, failingSince: number | undefined, now: number): void {
  const since = state.outage?.since ?? failingSince;
  if (since !== undefined) state.outage = { since, until: now };
}

/** Another outage may have ended while the retries of this one were being expedited. */
export function finishRecovery(state: BreakerState, outage: BreakerState["outage"]): void {
  if (state.outage === outage) state.outage = undefined;
}
