import type { WaitingFor } from "@/lib/contract/schemas/delivery";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

/** One `Retry-After` delays both the lane, by the worker's clock, and the retry, by the database's clock. */
const CLOCK_SKEW_MS = 1000;

/** Times are epoch milliseconds. */
interface PendingDelivery {
  dueAt: number;
  attempts: number;
  /** An earlier delivery of its ordering group is still pending. */
  blocked: boolean;
  /** A hold matches it. */
  held?: boolean;
  /** Its endpoint is paused or unverified, or its tenant is suspended. */
  paused: boolean;
  rateLimited: boolean;
  /** Its endpoint is of the kind `pull`. */
  pulled?: boolean;
  /** When its pull lease expires. */
  leasedUntil?: number | null;
  /** How long it may wait for its batch to fill. */
  batchWaitMs?: number | undefined;
  lane: Pick<LaneState, "open" | "heldUntil" | "internalOutage">;
}

interface Wait {
  reason: WaitingFor;
  /** Null if the wait depends on a user or on another delivery. */
  until: number | null;
}

/** Why a pending delivery has not been sent. Of several reasons, it returns the one to deal with first. */
export function waitReasonOf(delivery: PendingDelivery, now: number): Wait {
  const { dueAt, attempts, blocked, paused, rateLimited, lane } = delivery;
  if (delivery.leasedUntil) return { reason: "ack", until: delivery.leasedUntil };
  if (delivery.held) return { reason: "hold", until: null };
  if (paused) return { reason: "paused", until: null };
  if (blocked) return { reason: "ordering", until: null };

  const heldUntil = lane.heldUntil ?? 0;
  const until = Math.max(dueAt, heldUntil, lane.open?.until ?? 0, lane.internalOutage?.retryAt ?? 0);
  if (attempts === 0 && dueAt > now) return { reason: "schedule", until };
  if (lane.open) return { reason: "circuit_open", until };
  if (dueAt > now && heldUntil < dueAt + CLOCK_SKEW_MS) return { reason: "retry", until };
  if (heldUntil > now) return { reason: "rate_limit", until };
  if (delivery.pulled) return { reason: "pull", until };
  if (attempts === 0 && dueAt + (delivery.batchWaitMs ?? 0) > now) return { reason: "batch", until };
  // Only the lane's owner knows the token bucket, so a due delivery is assumed to be waiting for a token.
  return { reason: rateLimited ? "rate_limit" : "turn", until };
}
