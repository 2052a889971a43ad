import type { Failure } from "@/lib/infra/transformer/protocol";
import type { Fate, Trial, Verdict } from "./judge";

const TRY_AGAIN_MS = 10_000;

/**
 * For a transformation that failed, which says nothing about the receiver. An expression would only fail again.
 * Where Hookhaul could not run it, no retry is spent.
 */
export function judgeUnsent({ type }: Failure, { retriesSpent, streak }: Trial["delivery"]): Verdict {
  const fate: Fate =
    type === "transformation_unavailable"
      ? { status: "pending", delayMs: TRY_AGAIN_MS, retriesSpent, streak }
      : { status: "dead_lettered", reason: "transformation_failed" };
  return { fate, notices: [], stateChanged: false };
}
