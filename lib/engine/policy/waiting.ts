import type { WaitingFor } from "@/lib/contract/schemas/delivery";
import type { LaneState } from "./lane-state";

/** A pending delivery and what stands around it. Times are epoch milliseconds. */
interface Situation {
  dueAt: number;
  attempts: number;
  /** An earlier delivery of its chain is still pending. */
  blocked: boolean;
  /** Its endpoint is paused or unverified, or its tenant is suspended. */
  paused: boolean;
  rateLimited: boolean;
  lane: Pick<LaneState, "open" | "heldUntil">;
}

interface Wait {
  reason: WaitingFor;
  /** Null where it depends on somebody else. */
  until: number | null;
}

/** Why a pending delivery has not left. Of several reasons, it gives the one to deal with first. */
export function waitOf(situation: Situation, now: number): Wait {
  const { dueAt, attempts, blocked, paused, rateLimited, lane } = situation;
  if (paused) return { reason: "paused", until: null };
  if (blocked) return { reason: "ordering", until: null };

  const heldUntil = lane.heldUntil ?? 0;
  const until = Math.max(dueAt, heldUntil, lane.open?.until ?? 0);
  if (attempts === 0 && dueAt > now) return { reason: "schedule", until };
  if (lane.open) return { reason: "circuit_open", until };
  if (heldUntil > now && heldUntil >= dueAt) return { reason: "rate_limit", until };
  if (dueAt > now) return { reason: "retry", until };
  // The holder keeps the token bucket to itself, so a due delivery is taken to be waiting for a token.
  return { reason: rateLimited ? "rate_limit" : "turn", until };
}
