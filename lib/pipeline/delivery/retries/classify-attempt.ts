import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { NoticeKind } from "@/lib/contract/schemas/notice";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import type { OutboundResponse } from "@/lib/platform/http-client/exchange";
import {
  closeCircuit,
  recordBreakerFailure,
  recordBreakerSuccess,
  openForBacklog,
  recordProbeFailure,
} from "@/lib/pipeline/delivery/breaker/circuit-breaker";
import {
  AUTO_DISABLE_REASON,
  recordHealthFailure,
  recordHealthSuccess,
} from "@/lib/pipeline/delivery/breaker/endpoint-health";
import { restoreLaneState, type LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { classifyInternalFailure } from "./internal-failure";
import {
  retryAfterMs,
  decreaseConcurrency,
  increaseConcurrency,
} from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import { extendStreak, isPoison, type FailureStreak } from "./poison-detection";
import { retryDelayMs } from "./retry-delay";
import { isPayloadRejection, isClientError, isOverload, isRejection, isSuccess } from "./http-statuses";

/** A receiver with too little traffic to open its circuit counts as having been down after failing for this long. */
const QUIET_OUTAGE_MS = 60_000;

/** A delivery as it was before the attempt, and what the attempt brought. */
export interface AttemptResult {
  delivery: Pick<
    ClaimedDelivery,
    "eventType" | "chain" | "attempts" | "retriesSpent" | "streak" | "holdsUpOthers"
  >;
  isProbe: boolean;
  startedAt: number;
  response: OutboundResponse | null;
  /** It failed in Hookhaul or in its egress proxy. */
  isOwnFailure?: boolean;
}

export type NextState =
  | { status: "delivered" }
  | {
      status: "dead_lettered";
      reason: "retries_exhausted" | "client_error" | "poison" | "endpoint_disabled" | "transformation_failed";
    }
  | { status: "pending"; delayMs: number; retriesSpent: number; streak: FailureStreak | null };

export interface Classification {
  nextState: NextState;
  notices: NoticeKind[];
  /** Why the endpoint is disabled from now on. */
  disabledReason?: string;
  /** Whether the lane's state changed in a way that must survive a crash. */
  stateChanged: boolean;
}

/** Decides what becomes of a delivery after an attempt, and updates what its lane knows of the receiver. */
export function classifyAttempt(
  state: LaneState,
  config: DeliveryConfig,
  trial: AttemptResult,
  now: number,
  random: number,
): Classification {
  // What was in flight when the endpoint was disabled must not undo or repeat that.
  if (state.gaveUp) {
    const nextState: NextState = isSuccess(trial.response?.status) ? DELIVERED : DISABLED;
    return { nextState, notices: [], stateChanged: false };
  }
  if (trial.isOwnFailure) return classifyInternalFailure(state, trial.delivery, now);
  if (isSuccess(trial.response?.status)) return succeed(state, config, trial, now);

  state.ownOutage = undefined;
  const holdMs = retryAfterMs(trial.response?.headers["retry-after"], now);
  backOff(state, config, trial, holdMs, now);
  const step = recordHealthFailure(state, now);
  const gone = trial.response?.status === 410;
  if (gone || step === "endpoint_disabled") {
    state.gaveUp = true;
    const disabledReason = gone ? "The receiver answered 410 Gone." : AUTO_DISABLE_REASON;
    return { nextState: DISABLED, notices: ["endpoint_disabled"], disabledReason, stateChanged: true };
  }

  const nextState = fateOfFailure(state, config, trial, holdMs, now, random);
  const notices: NoticeKind[] = step ? [step] : [];
  if (nextState.status === "dead_lettered" && nextState.reason === "poison") notices.push("poison_event");
  return { nextState, notices, stateChanged: true };
}

/** For an attempt that went to a URL that the endpoint no longer has: it decides its own delivery's fate, and nothing else. */
export function classifyWithoutLaneState(
  config: DeliveryConfig,
  trial: AttemptResult,
  now: number,
  random: number,
): Classification {
  if (isSuccess(trial.response?.status)) return { nextState: DELIVERED, notices: [], stateChanged: false };
  const blank = restoreLaneState(null, 0, now);
  const nextState = trial.isOwnFailure
    ? classifyInternalFailure(blank, trial.delivery, now).nextState
    : fateOfFailure(blank, config, trial, 0, now, random);
  return { nextState, notices: [], stateChanged: false };
}

const DELIVERED = { status: "delivered" } as const;
const DISABLED = { status: "dead_lettered", reason: "endpoint_disabled" } as const;

function succeed(
  state: LaneState,
  config: DeliveryConfig,
  { delivery, startedAt }: AttemptResult,
  now: number,
): Classification {
  const { failingSince, throttle, ownOutage } = state;
  state.ownOutage = undefined;
  if (recordBreakerSuccess(state, delivery.eventType, startedAt, now)) endOutage(state, now);
  else if (hasLongBeenFailing(state, now)) reviveRetries(state, now);
  increaseConcurrency(state, config, startedAt, now);
  const notice = recordHealthSuccess(state, now);
  const stateChanged = failingSince !== undefined || ownOutage !== undefined || throttle !== state.throttle;
  return { nextState: DELIVERED, notices: notice ? [notice] : [], stateChanged };
}

function backOff(
  state: LaneState,
  config: DeliveryConfig,
  trial: AttemptResult,
  holdMs: number,
  now: number,
): void {
  const status = trial.response?.status;
  if (holdMs > 0) state.heldUntil = Math.max(state.heldUntil ?? 0, now + holdMs);
  if (isOverload(status)) decreaseConcurrency(state, config, trial.startedAt, now);

  const breaker = config.circuit_breaker;
  const refused = isRejection(status);
  const { attempts, eventType, holdsUpOthers } = trial.delivery;
  const first = attempts === 0 ? { type: eventType, refused } : undefined;
  if (isPayloadRejection(status) || givesUpOn(config, status) || (status === 429 && holdMs > 0)) {
    // The receiver is up, so the rest need not wait for a probe that happens to be a good event.
    if (!trial.isProbe) return;
    closeCircuit(state);
    endOutage(state, now);
  } else if (trial.isProbe) recordProbeFailure(state, first, trial.startedAt, now);
  else if (breaker && first) recordBreakerFailure(state, breaker, first.type, refused, now);
  else if (breaker && !refused && holdsUpOthers && hasLongBeenFailing(state, now)) {
    openForBacklog(state, breaker, now);
  }
}

const hasLongBeenFailing = ({ failingSince = Infinity }: LaneState, now: number) =>
  now - failingSince >= QUIET_OUTAGE_MS;

/** Has the backlog follow, from one request at a time. */
function endOutage(state: LaneState, now: number): void {
  state.throttle = { limit: 1, changedAt: now };
  reviveRetries(state, now);
}

function reviveRetries(state: LaneState, now: number): void {
  const since = state.outage?.since ?? state.failingSince;
  if (since !== undefined) state.outage = { since, until: now };
}

const givesUpOn = ({ retry_policy }: DeliveryConfig, status: number | undefined) =>
  retry_policy.on_client_error === "fail" && isClientError(status);

function fateOfFailure(
  state: LaneState,
  config: DeliveryConfig,
  { response, isProbe, delivery: { retriesSpent, chain, streak: lastStreak } }: AttemptResult,
  holdMs: number,
  now: number,
  random: number,
): NextState {
  if (givesUpOn(config, response?.status)) return { status: "dead_lettered", reason: "client_error" };
  const delayMs = retryDelayMs(config.retry_policy, retriesSpent, random);
  if (isProbe) return { status: "pending", delayMs: delayMs ?? 0, retriesSpent, streak: null };
  if (delayMs === undefined) return { status: "dead_lettered", reason: "retries_exhausted" };

  const watched = config.poison_detection && config.ordering === "key" && chain !== null;
  const streak = watched ? extendStreak(lastStreak, response, now) : null;
  if (isPoison(streak, state, now)) return { status: "dead_lettered", reason: "poison" };
  return { status: "pending", delayMs: Math.max(delayMs, holdMs), retriesSpent: retriesSpent + 1, streak };
}
