import { DAY_MS, HOUR_MS } from "@/lib/contract/durations";
import type { NoticeKind } from "@/lib/contract/schemas/notice";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

export const AUTO_DISABLE_REASON = "No delivery has succeeded for five days.";

/** `noticeMs` keeps the steps apart for an endpoint whose failures are so rare that it is past several at once. */
const STEPS = [
  { kind: "endpoint_failing", failingMs: HOUR_MS, noticeMs: 0 },
  { kind: "endpoint_last_warning", failingMs: 4 * DAY_MS, noticeMs: HOUR_MS },
  { kind: "endpoint_disabled", failingMs: 5 * DAY_MS, noticeMs: 12 * HOUR_MS },
] as const;

/** Notes a failure, and gives the step towards auto-disable that it brings, if any. */
export function recordHealthFailure(state: LaneState, now: number): NoticeKind | undefined {
  state.failingSince ??= now;
  state.mendsAtFailure = state.mends;
  return takeStep(state, state.failingSince, now);
}

/** The step that time alone brings. Failures that were over within the hour do not show that a receiver is still down. */
export function advanceAutoDisable(state: LaneState, now: number): NoticeKind | undefined {
  const { failingSince, lastFailure, warned, ownOutage } = state;
  // The receiver may be back, and Hookhaul unable to reach it.
  if (failingSince === undefined || !lastFailure || ownOutage) return undefined;
  return warned && lastFailure.at - failingSince < HOUR_MS ? undefined : takeStep(state, failingSince, now);
}

const timeOf = ({ failingMs, noticeMs }: (typeof STEPS)[number], failingSince: number, warnedAt: number) =>
  Math.max(failingSince + failingMs, warnedAt + noticeMs);

export const autoDisableTime = (failingSince: number, lastWarningAt: number) =>
  timeOf(STEPS[2], failingSince, lastWarningAt);

function takeStep(state: LaneState, failingSince: number, now: number): NoticeKind | undefined {
  const { count, at } = state.warned ?? { count: 0, at: 0 };
  const step = STEPS[count];
  if (!step || now < timeOf(step, failingSince, at)) return undefined;
  state.warned = { count: count + 1, at: now };
  return step.kind;
}

export function recordHealthSuccess(state: LaneState, now: number): NoticeKind | undefined {
  const { warned } = state;
  state.lastSuccessAt = now;
  state.failingSince = state.lastFailure = state.warned = undefined;
  return warned && "endpoint_recovered";
}
