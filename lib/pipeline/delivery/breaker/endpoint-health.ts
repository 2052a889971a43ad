import type { AttemptErrorType } from "@/lib/contract/attempt-errors";
import { DAY_MS, HOUR_MS } from "@/lib/contract/durations";
import type { NoticeKind } from "@/lib/contract/schemas/notice";
import type { RateLimiterState } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";

export interface HealthState {
  failingSince?: number | undefined;
  lastFailure?: { at: number; type: AttemptErrorType; message: string } | undefined;
  /** The circuit breaker's reset count at the last failure. */
  resetCountAtFailure?: number | undefined;
  lastSuccessAt?: number | undefined;
  /** How many of the warnings before auto-disable were sent, and when the last was. */
  warned?: { count: number; at: number } | undefined;
  autoDisabled?: true | undefined;
  /** How long the endpoint fails before the first warning, which the tenant chooses. */
  firstNoticeMs?: number | undefined;
  /** When a hold last released deliveries. The receiver had no chance to succeed with them, so the five days start again. */
  holdReleasedAt?: number | undefined;
}

export const AUTO_DISABLE_REASON = "No delivery has succeeded for five days.";

/** `noticeMs` keeps the steps apart for an endpoint whose failures are so rare that it is past several at once. */
const STEPS = [
  { kind: "endpoint_failing", failingMs: HOUR_MS, noticeMs: 0 },
  { kind: "endpoint_last_warning", failingMs: 4 * DAY_MS, noticeMs: HOUR_MS },
  { kind: "endpoint_disabled", failingMs: 5 * DAY_MS, noticeMs: 12 * HOUR_MS },
] as const;

/** Returns the step toward auto-disable that this failure triggers, if any. */
export function recordHealthFailure(
  state: HealthState,
  resetCount: number,
  now: number,
): NoticeKind | undefined {
  state.failingSince ??= now;
  state.resetCountAtFailure = resetCount;
  return takeStep(state, state.failingSince, now);
}

/**
 * Returns the step that is due by time alone. Failures that spanned less than an hour do not show that a receiver is
 * still down.
 */
export function advanceAutoDisable(
  state: HealthState & RateLimiterState,
  now: number,
): NoticeKind | undefined {
  const { failingSince, lastFailure, warned, internalOutage } = state;
  // The receiver may have recovered while Hookhaul is unable to reach it.
  if (failingSince === undefined || !lastFailure || internalOutage) return undefined;
  return warned && lastFailure.at - failingSince < HOUR_MS ? undefined : takeStep(state, failingSince, now);
}

type Step = { kind: NoticeKind; failingMs: number; noticeMs: number };

const timeOf = ({ failingMs, noticeMs }: Step, failingSince: number, warnedAt: number) =>
  Math.max(failingSince + failingMs, warnedAt + noticeMs);

export const autoDisableTime = (failingSince: number, lastWarningAt: number) =>
  timeOf(STEPS[2], failingSince, lastWarningAt);

function takeStep(state: HealthState, failingSince: number, now: number): NoticeKind | undefined {
  const { count, at } = state.warned ?? { count: 0, at: 0 };
  const step: Step | undefined =
    count === 0 && state.firstNoticeMs ? { ...STEPS[0], failingMs: state.firstNoticeMs } : STEPS[count];
  if (!step || now < timeOf(step, Math.max(failingSince, state.holdReleasedAt ?? 0), at)) return undefined;
  state.warned = { count: count + 1, at: now };
  return step.kind;
}

export function recordLastFailure(
  state: HealthState,
  failure: { type: AttemptErrorType; message: string },
  at: number,
): void {
  state.lastFailure = { ...failure, at };
}

export function recordHealthSuccess(state: HealthState, now: number): NoticeKind | undefined {
  const { warned } = state;
  state.lastSuccessAt = now;
  state.failingSince = state.lastFailure = state.warned = undefined;
  return warned && "endpoint_recovered";
}
