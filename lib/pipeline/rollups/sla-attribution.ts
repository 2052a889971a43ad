import { uuidTime } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { SLA_TARGET_MS } from "./counts";

/** Tells the delays that the receiver caused from those that Hookhaul caused. */
export interface SlaState {
  /** The latest throttled period, in which the receiver or its settings delayed the lane. */
  throttledSince?: number | undefined;
  throttledUntil?: number | undefined;
  previouslyThrottledUntil?: number | undefined;
  pausedAt?: number | undefined;
  /** The latest long period in which the first delivery of an ordering group waited for Hookhaul. */
  stall?: { since: number; until: number } | undefined;
}

interface StartingAttempt {
  delivery: { eventId: string; dueAt: number; chain: string | null };
  message: { deliverAt: number | null };
}

/** A throttled period ends when the lane has been free to send for this long. */
const THROTTLE_GAP_MS = 5000;
/** A shorter stall cannot account for half of an SLA miss. */
const MIN_STALL_MS = SLA_TARGET_MS / 2;

/** When an event's 30 seconds began. A delivery's `due_at` moves with each retry, and a replay is a new delivery. */
export const firstDueAt = (eventId: string, deliverAt: number | null) =>
  Math.max(uuidTime(eventId), deliverAt ?? 0);

/**
 * Records a delay from a pause, a limit, an open circuit breaker or a `Retry-After`. Delays that follow each other
 * closely form one throttled period.
 */
export function recordReceiverDelay(state: SlaState, from: number, until: number): void {
  if (!isThrottled(state, from))
    [state.previouslyThrottledUntil, state.throttledSince] = [state.throttledUntil, from];
  state.throttledUntil = Math.max(state.throttledUntil ?? 0, until);
}

/** A pause lasts until the lane is next seen without it. */
export function recordPause(state: SlaState, isPaused: boolean, now: number): void {
  if (state.pausedAt !== undefined) recordReceiverDelay(state, state.pausedAt, now);
  state.pausedAt = isPaused ? now : undefined;
}

const isThrottled = ({ throttledUntil = -Infinity }: SlaState, time: number) =>
  time <= throttledUntil + THROTTLE_GAP_MS;

/**
 * How long a request that starts now has waited for Hookhaul: its whole wait up to the start of the current throttled
 * period. So the backlog from an internal outage still counts against Hookhaul while it drains at the endpoint's
 * limits.
 */
export function internalWaitMs(state: SlaState, dueAt: number, now: number): number {
  return (isThrottled(state, now) ? state.throttledSince! : now) - dueAt;
}

/**
 * Records how long the first delivery of an ordering group has waited for Hookhaul, because the later deliveries waited
 * too. It counts only from the end of the previous throttled period, or one gap in a long period would attribute a
 * whole backlog to Hookhaul.
 */
export function recordGroupStall(state: SlaState, dueAt: number, now: number): void {
  const freeSince = isThrottled(state, now) ? state.previouslyThrottledUntil : state.throttledUntil;
  const since = Math.max(dueAt, freeSince ?? 0);
  const until = since + internalWaitMs(state, since, now);
  if (until - since < MIN_STALL_MS) return;
  const known = state.stall && since <= state.stall.until ? state.stall : { since, until };
  state.stall = { since: Math.min(known.since, since), until: Math.max(known.until, until) };
}

/** How long a delivery waited for Hookhaul in its ordering group, unless it was late before the stall. */
export function groupStallMs({ stall }: SlaState, firstDue: number): number {
  if (!stall || stall.since > firstDue + SLA_TARGET_MS) return 0;
  return Math.max(stall.until - Math.max(stall.since, firstDue), 0);
}

/** Records that an attempt starts now. Returns how long it has waited for Hookhaul, including in its ordering group. */
export function recordAttemptStart(
  state: SlaState,
  { delivery, message }: StartingAttempt,
  config: DeliveryConfig,
  now: number,
): number {
  const dueAt = delivery.dueAt + (config.batch?.wait_ms ?? 0);
  const internalMs = internalWaitMs(state, dueAt, now);
  if (delivery.chain === null) return internalMs;
  recordGroupStall(state, dueAt, now);
  return Math.max(internalMs, groupStallMs(state, firstDueAt(delivery.eventId, message.deliverAt)));
}

/** Whether an attempt that ended `waitMs` after its delivery was first due was late because of Hookhaul. */
export const isInternalSlaMiss = (internalMs: number, waitMs: number) =>
  waitMs > SLA_TARGET_MS && internalMs > Math.min(SLA_TARGET_MS, waitMs / 2);
