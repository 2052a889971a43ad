import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

type Breaker = Exclude<DeliveryConfig["circuit_breaker"], false>;

const LONGEST_COOLDOWN_MS = 300_000;
const MOST_TYPES = 16;
/** A receiver that lately took some events and refused others needs a much longer run of refusals to count as down. */
const PICKY_FOR_MS = 60_000;
const PICKY_FACTOR = 10;

const including = (types: string[], added: string[]) => [...new Set([...types, ...added])].slice(-MOST_TYPES);

/**
 * Counts a failed first attempt. `refused` says that the receiver itself answered, so that other events may fare
 * better: then each type that has not failed yet is tried without waiting for the cooldown.
 */
export function recordBreakerFailure(
  state: LaneState,
  breaker: Breaker,
  type: string,
  refused: boolean,
  now: number,
): void {
  if (refused && state.refusedTypes.includes(type)) return;
  state.failures++;
  state.failedTypes = including(state.failedTypes, [type]);
  const picky = refused && now - (state.pickyAt ?? -Infinity) < PICKY_FOR_MS;
  if (state.open || state.failures < breaker.failures * (picky ? PICKY_FACTOR : 1)) return;
  state.open = { until: now + breaker.cooldown_ms, cooldownMs: breaker.cooldown_ms, tryOtherTypes: refused };
}

/**
 * For a receiver that is away while all of its backlog waits behind a few retries, so that first attempts could never
 * add up. Any untried delivery may still go at once, in case it is these that the receiver cannot take.
 */
export function openForBacklog(state: LaneState, { cooldown_ms }: Breaker, now: number): void {
  if (state.open) return;
  state.failedTypes = [];
  state.open = { until: now + cooldown_ms, cooldownMs: cooldown_ms, tryOtherTypes: true };
}

/** `first` is set if it was the delivery's first attempt, since only that says something of its type. */
export function recordProbeFailure(
  state: LaneState,
  first: { type: string; refused: boolean } | undefined,
  startedAt: number,
  now: number,
): void {
  if (!state.open) return;
  if (first) {
    state.failedTypes = including(state.failedTypes, [first.type]);
    state.open = { ...state.open, tryOtherTypes: first.refused && state.failedTypes.length < MOST_TYPES };
  }
  if (startedAt < state.open.until) return;
  const cooldownMs = Math.min(state.open.cooldownMs * 2, LONGEST_COOLDOWN_MS);
  state.open = { ...state.open, until: now + cooldownMs, cooldownMs };
}

export function closeCircuit(state: LaneState): void {
  Object.assign(state, { failures: 0, failedTypes: [], open: undefined });
}

/** Closes the circuit. Says whether that ends an outage, rather than showing that the receiver was only picky. */
export function recordBreakerSuccess(
  state: LaneState,
  type: string,
  startedAt: number,
  now: number,
): boolean {
  if (state.refusedTypes.includes(type))
    state.refusedTypes = state.refusedTypes.filter((other) => other !== type);
  if (state.failures === 0 && !state.open) return false;
  const outage = state.open !== undefined && (startedAt >= state.open.until || !state.open.tryOtherTypes);
  if (!outage) {
    state.pickyAt = now;
    if (state.open) {
      const others = state.failedTypes.filter((other) => other !== type);
      state.refusedTypes = including(state.refusedTypes, others);
    }
  }
  closeCircuit(state);
  return outage;
}
