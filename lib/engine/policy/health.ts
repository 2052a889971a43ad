import type { LaneState } from "./lane-state";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export type NoticeKind =
  "endpoint_failing" | "endpoint_last_warning" | "endpoint_disabled" | "endpoint_recovered" | "poison_event";

/** `noticeMs` keeps the steps apart for an endpoint whose failures are so rare that it is past several at once. */
const STEPS = [
  { kind: "endpoint_failing", failingMs: HOUR_MS, noticeMs: 0 },
  { kind: "endpoint_last_warning", failingMs: 4 * DAY_MS, noticeMs: HOUR_MS },
  { kind: "endpoint_disabled", failingMs: 5 * DAY_MS, noticeMs: 12 * HOUR_MS },
] as const;

/** Notes a failure, and gives the step towards auto-disable that it brings, if any. */
export function noteFailure(state: LaneState, now: number): NoticeKind | undefined {
  state.failingSince ??= now;
  const { count, at } = state.warned ?? { count: 0, at: 0 };
  const step = STEPS[count];
  if (!step || now - state.failingSince < step.failingMs || now - at < step.noticeMs) return undefined;
  state.warned = { count: count + 1, at: now };
  return step.kind;
}

export function noteSuccess(state: LaneState, now: number): NoticeKind | undefined {
  const { warned } = state;
  state.lastSuccessAt = now;
  state.failingSince = state.lastFailure = state.warned = undefined;
  return warned && "endpoint_recovered";
}
