import type { WaitingFor } from "@/lib/contract/schemas/delivery";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

/** One `Retry-After` sets both a hold, by the worker's clock, and its own retry, by the database's. */
const CLOCKS_APART_MS = 1000;

/** A pending delivery and what stands around it. Times are epoch milliseconds. */
interface Situation {
  dueAt: number;
  attempts: number;
  /** An earlier delivery of its chain is still pending. */
  blocked: boolean;
  /** Its endpoint is paused or unverified, or its tenant is suspended. */
  paused: boolean;
  rateLimited: boolean;
  /** Its endpoint is of the kind `pull`. */
  pulled?: boolean;
  /** When the lease of the pull that has it runs out. */
  leasedUntil?: number | null;
  /** How long it may wait for its batch to fill. */
  batchWaitMs?: number | undefined;
  lane: Pick<LaneState, "open" | "heldUntil" | "ownOutage">;
}

interface Wait {
  reason: WaitingFor;
  /** Null where it depends on somebody else. */
  until: number | null;
}

/** Why a pending delivery has not left. Of several reasons, it gives the one to deal with first. */
export function waitReasonOf(situation: Situation, now: number): Wait {
  const { dueAt, attempts, blocked, paused, rateLimited, lane } = situation;
  if (situation.leasedUntil) return { reason: "ack", until: situation.leasedUntil };
  if (paused) return { reason: "paused", until: null };
  if (blocked) return { reason: "ordering", until: null };

  const heldUntil = lane.heldUntil ?? 0;
  const until = Math.max(dueAt, heldUntil, lane.open?.until ?? 0, lane.ownOutage?.retryAt ?? 0);
  if (attempts === 0 && dueAt > now) return { reason: "schedule", until };
  if (lane.open) return { reason: "circuit_open", until };
  if (dueAt > now && heldUntil < dueAt + CLOCKS_APART_MS) return { reason: "retry", until };
  if (heldUntil > now) return { reason: "rate_limit", until };
  if (situation.pulled) return { reason: "pull", until };
  if (attempts === 0 && dueAt + (situation.batchWaitMs ?? 0) > now) return { reason: "batch", until };
  // The holder keeps the token bucket to itself, so a due delivery is taken to be waiting for a token.
  return { reason: rateLimited ? "rate_limit" : "turn", until };
}
