import type { AttemptResult, Classification } from "./classify-attempt";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

const MIN_DELAY_MS = 1000;
export const MAX_DELAY_MS = 300_000;
/** The wait between tries is this part of the outage so far. */
const DELAY_SHARE = 0.25;

/**
 * For a request that failed in Hookhaul or its egress proxy. It spends no retry, and counts towards neither the circuit
 * breaker nor disabling. The whole endpoint backs off, or each delivery of a backlog would fail in turn.
 */
export function classifyInternalFailure(
  state: LaneState,
  { retriesSpent, streak }: AttemptResult["delivery"],
  now: number,
): Classification {
  const since = state.ownOutage?.since ?? now;
  const delayMs = Math.round(Math.min(Math.max((now - since) * DELAY_SHARE, MIN_DELAY_MS), MAX_DELAY_MS));
  state.ownOutage = { since, retryAt: now + delayMs };
  return { nextState: { status: "pending", delayMs, retriesSpent, streak }, notices: [], stateChanged: true };
}
