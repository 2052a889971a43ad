import { hash } from "node:crypto";
import type { OutboundResponse } from "@/lib/platform/http-client/exchange";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { isRejection } from "./http-statuses";

const IDENTICAL_REPLIES = 3;
const PATIENCE_MS = 3_600_000;

/** A delivery's run of identical refusals. */
export interface FailureStreak {
  reply: string;
  count: number;
  since: number;
}

export function extendStreak(
  streak: FailureStreak | null,
  reply: OutboundResponse | null,
  now: number,
): FailureStreak | null {
  if (!reply || !isRejection(reply.status)) return null;
  const summary = `${reply.status} ${hash("sha256", reply.body, "base64").slice(0, 16)}`;
  return streak?.reply === summary
    ? { ...streak, count: streak.count + 1 }
    : { reply: summary, count: 1, since: now };
}

/** An outage page is the same every time too, so the receiver must have taken other events meanwhile, and still do so. */
export function isPoison(streak: FailureStreak | null, state: LaneState, now: number): boolean {
  if (!streak || streak.count < IDENTICAL_REPLIES || now - streak.since < PATIENCE_MS) return false;
  return (state.lastSuccessAt ?? 0) > streak.since && state.failures === 0;
}
