import { MINUTE_MS } from "./durations";
import type { EndpointResponse } from "./schemas/endpoint";

/** Worst first. */
export const HEALTH_STATES = ["failing", "degraded", "healthy", "idle"] as const;
export type HealthState = (typeof HEALTH_STATES)[number];

/** What can be wrong with an endpoint, worst first, and the state that each problem gives it. */
const STATE_BY_PROBLEM = {
  disabled: "failing",
  circuit_open: "failing",
  no_success: "failing",
  retrying: "degraded",
  old_backlog: "degraded",
  dead_letters: "degraded",
} as const satisfies Record<string, HealthState>;

export type HealthProblem = keyof typeof STATE_BY_PROBLEM;
export const HEALTH_PROBLEMS = Object.keys(STATE_BY_PROBLEM) as [HealthProblem, ...HealthProblem[]];

/** Failures or a wait that last this long are not transient. */
const LASTING_MS = 5 * MINUTE_MS;

export type ReceiverState = Pick<EndpointResponse, "status" | "circuit_open_until" | "failing_since"> & {
  last_failure: { attempted_at: string } | null;
};

/** An endpoint's unfinished work. */
export interface Outstanding {
  backlog: number;
  waitingSince: number | null;
  deadLetters: number;
}

/** What the endpoint's own fields say about an outage. */
export function outageOf({ status, circuit_open_until, failing_since, last_failure }: ReceiverState) {
  if (status === "disabled") return "disabled";
  if (status !== "active") return null;
  if (circuit_open_until) return "circuit_open";
  // Measured between attempts, because one failure says nothing about the time after it.
  const failedForMs =
    failing_since && last_failure ? Date.parse(last_failure.attempted_at) - Date.parse(failing_since) : 0;
  return failedForMs >= LASTING_MS ? "no_success" : null;
}

/** An endpoint's worst problem now. Failures that left nothing outstanding are no problem. */
export function problemOf(receiver: ReceiverState, work: Outstanding, now: number): HealthProblem | null {
  const outage = outageOf(receiver);
  // With nothing left to send, no attempt would ever close the circuit breaker.
  if (outage && (outage === "disabled" || work.backlog + work.deadLetters > 0)) return outage;
  if (receiver.status === "active" && receiver.failing_since && work.backlog > 0) return "retrying";
  if (now - (work.waitingSince ?? now) >= LASTING_MS) return "old_backlog";
  return work.deadLetters > 0 ? "dead_letters" : null;
}

/** The health of one endpoint, or of a tenant, which has that of its worst endpoint. */
export function healthOf(problems: (HealthProblem | null)[], hasTraffic: boolean) {
  const problem = HEALTH_PROBLEMS.find((each) => problems.includes(each)) ?? null;
  const state: HealthState = problem ? STATE_BY_PROBLEM[problem] : hasTraffic ? "healthy" : "idle";
  return { state, problem };
}
