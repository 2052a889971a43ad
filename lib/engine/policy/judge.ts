import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { NoticeKind } from "@/lib/contract/schemas/notice";
import type { Claimed } from "@/lib/engine/sql/claim";
import type { Reply } from "@/lib/infra/outbound/exchange";
import { closeCircuit, countFailure, countSuccess, openForBacklog, probeFailed } from "./circuit";
import { FAILING_TOO_LONG, noteFailure, noteSuccess } from "./health";
import { currentState, type LaneState } from "./lane-state";
import { judgeOwnFailure } from "./own-failure";
import { retryAfterMs, slowDown, speedUp } from "./pace";
import { extendStreak, isPoison, type Streak } from "./poison";
import { retryDelayMs } from "./retry";
import { blamesEvent, isClientError, isOverload, isRefusal, isSuccess } from "./statuses";

/** A receiver with too little traffic to open its circuit counts as having been down after failing for this long. */
const QUIET_OUTAGE_MS = 60_000;

/** A delivery as it was before the attempt, and what the attempt brought. */
export interface Trial {
  delivery: Pick<Claimed, "eventType" | "chain" | "attempts" | "retriesSpent" | "streak" | "holdsUpOthers">;
  isProbe: boolean;
  startedAt: number;
  reply: Reply | null;
  /** It failed in Hookhaul or in its egress proxy. */
  isOwnFailure?: boolean;
}

export type Fate =
  | { status: "delivered" }
  | {
      status: "dead_lettered";
      reason: "retries_exhausted" | "client_error" | "poison" | "endpoint_disabled" | "transformation_failed";
    }
  | { status: "pending"; delayMs: number; retriesSpent: number; streak: Streak | null };

export interface Verdict {
  fate: Fate;
  notices: NoticeKind[];
  /** Why the endpoint is disabled from now on. */
  disabledReason?: string;
  /** Whether the lane's state changed in a way that must survive a crash. */
  stateChanged: boolean;
}

/** Decides what becomes of a delivery after an attempt, and updates what its lane knows of the receiver. */
export function judge(
  state: LaneState,
  config: DeliveryConfig,
  trial: Trial,
  now: number,
  random: number,
): Verdict {
  // What was in flight when the endpoint was disabled must not undo or repeat that.
  if (state.gaveUp) {
    const fate: Fate = isSuccess(trial.reply?.status) ? DELIVERED : DISABLED;
    return { fate, notices: [], stateChanged: false };
  }
  if (trial.isOwnFailure) return judgeOwnFailure(state, trial.delivery, now);
  if (isSuccess(trial.reply?.status)) return succeed(state, config, trial, now);

  state.ownOutage = undefined;
  const holdMs = retryAfterMs(trial.reply?.headers["retry-after"], now);
  backOff(state, config, trial, holdMs, now);
  const step = noteFailure(state, now);
  const gone = trial.reply?.status === 410;
  if (gone || step === "endpoint_disabled") {
    state.gaveUp = true;
    const disabledReason = gone ? "The receiver answered 410 Gone." : FAILING_TOO_LONG;
    return { fate: DISABLED, notices: ["endpoint_disabled"], disabledReason, stateChanged: true };
  }

  const fate = fateOfFailure(state, config, trial, holdMs, now, random);
  const notices: NoticeKind[] = step ? [step] : [];
  if (fate.status === "dead_lettered" && fate.reason === "poison") notices.push("poison_event");
  return { fate, notices, stateChanged: true };
}

/** For an attempt that went to a URL that the endpoint no longer has: it decides its own delivery's fate, and nothing else. */
export function judgeAlone(config: DeliveryConfig, trial: Trial, now: number, random: number): Verdict {
  if (isSuccess(trial.reply?.status)) return { fate: DELIVERED, notices: [], stateChanged: false };
  const blank = currentState(null, 0, now);
  const fate = trial.isOwnFailure
    ? judgeOwnFailure(blank, trial.delivery, now).fate
    : fateOfFailure(blank, config, trial, 0, now, random);
  return { fate, notices: [], stateChanged: false };
}

const DELIVERED = { status: "delivered" } as const;
const DISABLED = { status: "dead_lettered", reason: "endpoint_disabled" } as const;

function succeed(
  state: LaneState,
  config: DeliveryConfig,
  { delivery, startedAt }: Trial,
  now: number,
): Verdict {
  const { failingSince, throttle, ownOutage } = state;
  state.ownOutage = undefined;
  if (countSuccess(state, delivery.eventType, startedAt, now)) endOutage(state, now);
  else if (hasLongBeenFailing(state, now)) reviveRetries(state, now);
  speedUp(state, config, startedAt, now);
  const notice = noteSuccess(state, now);
  const stateChanged = failingSince !== undefined || ownOutage !== undefined || throttle !== state.throttle;
  return { fate: DELIVERED, notices: notice ? [notice] : [], stateChanged };
}

function backOff(state: LaneState, config: DeliveryConfig, trial: Trial, holdMs: number, now: number): void {
  const status = trial.reply?.status;
  if (holdMs > 0) state.heldUntil = Math.max(state.heldUntil ?? 0, now + holdMs);
  if (isOverload(status)) slowDown(state, config, trial.startedAt, now);

  const breaker = config.circuit_breaker;
  const refused = isRefusal(status);
  const { attempts, eventType, holdsUpOthers } = trial.delivery;
  const first = attempts === 0 ? { type: eventType, refused } : undefined;
  if (blamesEvent(status) || givesUpOn(config, status) || (status === 429 && holdMs > 0)) {
    // The receiver is up, so the rest need not wait for a probe that happens to be a good event.
    if (!trial.isProbe) return;
    closeCircuit(state);
    endOutage(state, now);
  } else if (trial.isProbe) probeFailed(state, first, trial.startedAt, now);
  else if (breaker && first) countFailure(state, breaker, first.type, refused, now);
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
  { reply, isProbe, delivery: { retriesSpent, chain, streak: lastStreak } }: Trial,
  holdMs: number,
  now: number,
  random: number,
): Fate {
  if (givesUpOn(config, reply?.status)) return { status: "dead_lettered", reason: "client_error" };
  const delayMs = retryDelayMs(config.retry_policy, retriesSpent, random);
  if (isProbe) return { status: "pending", delayMs: delayMs ?? 0, retriesSpent, streak: null };
  if (delayMs === undefined) return { status: "dead_lettered", reason: "retries_exhausted" };

  const watched = config.poison_detection && config.ordering === "key" && chain !== null;
  const streak = watched ? extendStreak(lastStreak, reply, now) : null;
  if (isPoison(streak, state, now)) return { status: "dead_lettered", reason: "poison" };
  return { status: "pending", delayMs: Math.max(delayMs, holdMs), retriesSpent: retriesSpent + 1, streak };
}
