import type { Failure } from "@/lib/platform/sandbox/protocol";
import type { NextState, AttemptResult, Classification } from "./classify-attempt";

const TRY_AGAIN_MS = 10_000;

/**
 * A failed transformation says nothing about the receiver. A faulty expression would only fail again, so it is not
 * retried. If Hookhaul could not run the expression, the delivery is tried again without using a retry.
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
