import type { Failure } from "@/lib/platform/sandbox/protocol";
import type { NextState, AttemptResult, Classification } from "./classify-attempt";

const TRY_AGAIN_MS = 10_000;

/**
 * For a transformation that failed, which says nothing about the receiver. An expression would only fail again.
 * Where Hookhaul could not run it, no retry is spent.
 */
export function classifyTransformFailure(
  { type }: Failure,
  { retriesSpent, streak }: AttemptResult["delivery"],
): Classification {
  const nextState: NextState =
    type === "transformation_unavailable"
      ? { status: "pending", delayMs: TRY_AGAIN_MS, retriesSpent, streak }
      : { status: "dead_lettered", reason: "transformation_failed" };
  return { nextState, notices: [], stateChanged: false };
}
