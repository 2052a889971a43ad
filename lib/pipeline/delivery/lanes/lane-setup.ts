import { endpointStatusOf } from "@/lib/pipeline/delivery/endpoint-config";
import { wakeLongPolls } from "@/lib/pipeline/pull/long-polls";
import type { LaneRow } from "@/lib/pipeline/delivery/sql/acquire-lanes";
import { createEndpointClient, type EndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import type { Runtime } from "@/lib/platform/process/runtime";

/** What a lane does with its deliveries: send them, leave them waiting, or end them unsent. */
export type LaneSetup =
  | { mode: "sending"; destination: EndpointClient; onWake?: never }
  | { mode: "waiting" | "closing"; destination?: never; onWake?: () => void; restMs?: number };

/** Nothing wakes the lane when a worker that can open it arrives, as after a bad canary or a missing master key. */
const UNOPENED_REST_MS = 30_000;

export function laneSetupOf(runtime: Runtime, row: LaneRow): LaneSetup {
  const status = endpointStatusOf(row);
  if (row.deleted || status === "disabled") return { mode: "closing" };
  if (row.suspended || status !== "active") return { mode: "waiting" };
  if (row.kind === "pull") return { mode: "waiting", onWake: () => wakeLongPolls(runtime.queues, row.id) };
  try {
    return { mode: "sending", destination: createEndpointClient(runtime, row) };
  } catch (err) {
    runtime.log.error({ err, endpoint: row.id }, "cannot open an endpoint, so its deliveries wait");
    return { mode: "waiting", restMs: UNOPENED_REST_MS };
  }
}
