import { hash } from "node:crypto";
import { HOUR_MS } from "@/lib/contract/durations";
import { endpointStatusOf } from "@/lib/pipeline/delivery/endpoint-config";
import { createEndpointClient, type EndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import type { LaneRow } from "@/lib/pipeline/delivery/sql/acquire-lanes";
import { wakeLongPolls } from "@/lib/pipeline/pull/long-polls";
import { recordPause } from "@/lib/pipeline/rollups/sla-attribution";
import type { Runtime } from "@/lib/platform/process/runtime";
import { correctFutureTimes } from "./clock-correction";
import { applyBreakerReset, newLaneState, restoreLaneState, type LaneState } from "./lane-state";

export type LaneSetup =
  | { mode: "sending"; client: EndpointClient; onWake?: never }
  | { mode: "waiting"; client?: never; onWake?: () => void; recheckMs: number }
  | { mode: "closing"; client?: never; onWake?: never };

/** Nothing wakes the lane when a worker that can load its settings starts, as after a bad canary or a missing master key. */
const RETRY_SETUP_MS = 30_000;

export function laneSetupOf(runtime: Runtime, row: LaneRow): LaneSetup {
  const status = endpointStatusOf(row);
  const waiting = { mode: "waiting", recheckMs: HOUR_MS } as const;
  if (row.deleted || status === "disabled") return { mode: "closing" };
  if (row.suspended || status !== "active") return waiting;
  if (row.kind === "pull") return { ...waiting, onWake: () => wakeLongPolls(runtime.queues, row.id) };
  try {
    return { mode: "sending", client: createEndpointClient(runtime, row) };
  } catch (err) {
    runtime.log.error(
      { err, endpoint: row.id },
      "cannot load an endpoint's settings, so its deliveries wait",
    );
    return { ...waiting, recheckMs: RETRY_SETUP_MS };
  }
}

export function acquiredLaneState(row: LaneRow, now: number): LaneState {
  const state = restoreLaneState(row.state, row.resetCount, now);
  correctFutureTimes(state, now);
  // The previous owner may have used every token since it last saved the state.
  if (row.orphaned) state.bucket = { tokens: 0, at: now };
  return state;
}

export function reconfiguredLaneState(
  old: LaneState,
  row: LaneRow,
  setup: LaneSetup,
  now: number,
): LaneState {
  // The new target keeps a request that is still in flight from changing the state. For the SLA, a pull endpoint
  // counts as always paused, because its deliveries wait for the receiver.
  if (row.kind === "pull") return { ...newLaneState(row.resetCount), target: "pull", pausedAt: 0 };

  const state = applyBreakerReset(old, row.resetCount, now);
  const target = hash("sha256", row.url, "base64").slice(0, 12);
  // One receiver's backpressure does not apply to another.
  if (target !== (state.target ?? target)) state.heldUntil = state.throttle = undefined;
  state.target = target;
  state.firstNoticeMs = row.failingNoticeAfterS * 1000;
  state.holdReleasedAt = row.holdReleasedAt ?? undefined;
  recordPause(state, row.paused || row.suspended || row.unverifiedReason !== null, now);
  if (setup.client?.config.circuit_breaker === false) state.open = undefined;
  return state;
}
