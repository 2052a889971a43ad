import { uuidTime } from "@/lib/contract/ids";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/attempt-outcome";
import type { NextState } from "@/lib/pipeline/delivery/retries/classify-attempt";
import { SLA_TARGET_MS } from "./counts";
import { firstDueAt, isInternalSlaMiss } from "./sla-attribution";

/** Who made a delivery miss its 30 seconds, by the value of `attempts.missed_by`. Every other miss is the receiver's. */
export const MISS_COUNTERS = { hookhaul: "own_misses", suspension: "suspension_misses" } as const;

export type MissCause = keyof typeof MISS_COUNTERS;

/**
 * Whether a delivery was created after its event's 30 seconds had passed, which only a replay or a backfill is. The
 * event's first delivery already counts as on time or missed, so this one counts as neither.
 */
export const isLateReplay = ({ deliveryId, eventId }: { deliveryId: string; eventId: string }) =>
  uuidTime(deliveryId) - uuidTime(eventId) > SLA_TARGET_MS;

/** Set for the one attempt at which a delivery missed its 30 seconds, unless the receiver caused that. */
export function missCauseOf(outcome: AttemptOutcome): MissCause | undefined {
  const { delivery, attempt, classification, internalWaitMs = 0, isInternalFailure } = outcome;
  const firstDue = firstDueAt(delivery.eventId, outcome.deliverAt);
  const startedAfterMs = uuidTime(attempt.id) - firstDue;
  const waitMs = startedAfterMs + attempt.durationMs;
  if (waitMs <= SLA_TARGET_MS && !isInternalFailure) return undefined;
  // After a miss, a retry falls due too late to count as well, unless it is expedited to within the 30 s.
  const wasDueInTime = delivery.attempts === 0 || delivery.dueAt - firstDue <= SLA_TARGET_MS;
  if (!wasDueInTime || isLateReplay(delivery)) return undefined;
  if (waitMs > SLA_TARGET_MS && startedAfterMs > waitMs / 2 && wasHeldByAdmin(outcome, firstDue))
    return "suspension";
  const missedByInternalFailure =
    isInternalFailure && wasLastAttemptWithinSla(startedAfterMs, waitMs, classification.nextState);
  return missedByInternalFailure || isInternalSlaMiss(internalWaitMs, waitMs) ? "hookhaul" : undefined;
}

/**
 * By a hold or a suspension. A hold also delays the deliveries that are ordered behind its own, so its release counts
 * for all that were due on the lane. A delivery that was already late when a suspension began does not count.
 */
function wasHeldByAdmin(
  { suspension, holdReleasedAt = 0, delivery }: AttemptOutcome,
  firstDue: number,
): boolean {
  // The due time of an untried delivery moves when it is unparked.
  const dueAt = delivery.attempts === 0 ? firstDue : delivery.dueAt;
  if (dueAt < holdReleasedAt) return true;
  return !!suspension && dueAt < suspension.until && suspension.since <= firstDue + SLA_TARGET_MS;
}

/** Whether a failed attempt that ran between these times after its delivery was due was the last chance to meet the SLA. */
export const wasLastAttemptWithinSla = (fromMs: number, untilMs: number, nextState: NextState) =>
  fromMs <= SLA_TARGET_MS && (nextState.status !== "pending" || untilMs + nextState.delayMs > SLA_TARGET_MS);
