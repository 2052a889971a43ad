import { uuidTime } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { SLA_TARGET_MS } from "./counts";
import type { NextState } from "@/lib/pipeline/delivery/retries/classify-attempt";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

interface Starting {
  delivery: { deliveryId: string; dueAt: number; chain: string | null };
  message: { deliverAt: number | null };
}

/** A lane that has been free to send for this long has left its limits behind. */
const SPELL_ENDS_MS = 5000;
/** Anything shorter cannot be half of a miss. */
const SHORTEST_STALL_MS = SLA_TARGET_MS / 2;

/** When a delivery's 30 seconds began. Its `due_at` moves with each retry, and when its turn in a chain comes. */
export const firstDueAt = (deliveryId: string, deliverAt: number | null) =>
  Math.max(uuidTime(deliveryId), deliverAt ?? 0);

/**
 * Notes that the receiver or its owner held the lane back: by a pause, a limit, an open circuit or a `Retry-After`.
 * Times that follow each other closely make one spell.
 */
export function recordReceiverDelay(state: LaneState, from: number, until: number): void {
  if (!isInSpell(state, from)) [state.freeBeforeSpell, state.spellSince] = [state.spellUntil, from];
  state.spellUntil = Math.max(state.spellUntil ?? 0, until);
}

/** A pause lasts until the lane is next seen without it. */
export function recordPause(state: LaneState, isPaused: boolean, now: number): void {
  if (state.pausedAt !== undefined) recordReceiverDelay(state, state.pausedAt, now);
  state.pausedAt = isPaused ? now : undefined;
}

const isInSpell = ({ spellUntil = -Infinity }: LaneState, time: number) => time <= spellUntil + SPELL_ENDS_MS;

/**
 * How long a request that starts now has waited for Hookhaul. That is all of its wait up to the start of the present
 * spell, so the backlog after an outage of our own stays ours while it drains at the endpoint's limits.
 */
export function internalWaitMs(state: LaneState, dueAt: number, now: number): number {
  return (isInSpell(state, now) ? state.spellSince! : now) - dueAt;
}

/**
 * Notes how long the head of a chain has waited for Hookhaul, since those behind it waited too. It counts only from the
 * end of the spell before, or one break in a long spell would make a whole backlog Hookhaul's.
 */
export function recordGroupStall(state: LaneState, dueAt: number, now: number): void {
  const freeSince = isInSpell(state, now) ? state.freeBeforeSpell : state.spellUntil;
  const since = Math.max(dueAt, freeSince ?? 0);
  const until = since + internalWaitMs(state, since, now);
  if (until - since < SHORTEST_STALL_MS) return;
  const known = state.stall && since <= state.stall.until ? state.stall : { since, until };
  state.stall = { since: Math.min(known.since, since), until: Math.max(known.until, until) };
}

/** How long a delivery that stood in a chain waited for Hookhaul, unless it was late before that began. */
export function groupStallMs({ stall }: LaneState, firstDue: number): number {
  if (!stall || stall.since > firstDue + SLA_TARGET_MS) return 0;
  return Math.max(stall.until - Math.max(stall.since, firstDue), 0);
}

/** Notes that an attempt starts now, and gives how long it has waited for Hookhaul, in its chain too. */
export function recordAttemptStart(
  state: LaneState,
  { delivery, message }: Starting,
  config: DeliveryConfig,
  now: number,
): number {
  const dueAt = delivery.dueAt + (config.batch?.wait_ms ?? 0);
  const ownMs = internalWaitMs(state, dueAt, now);
  if (delivery.chain === null) return ownMs;
  recordGroupStall(state, dueAt, now);
  return Math.max(ownMs, groupStallMs(state, firstDueAt(delivery.deliveryId, message.deliverAt)));
}

/** Whether an attempt that ended `waitMs` after its delivery was first due was late through Hookhaul. */
export const isInternalSlaMiss = (ownMs: number, waitMs: number) =>
  waitMs > SLA_TARGET_MS && ownMs > Math.min(SLA_TARGET_MS, waitMs / 2);

/** Whether a failed attempt that ran between these times after its delivery was due was its last chance to be on time. */
export const wasLastAttemptWithinSla = (fromMs: number, untilMs: number, nextState: NextState) =>
  fromMs <= SLA_TARGET_MS && (nextState.status !== "pending" || untilMs + nextState.delayMs > SLA_TARGET_MS);
