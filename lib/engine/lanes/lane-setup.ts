import { statusOf } from "@/lib/engine/endpoint";
import { announce } from "@/lib/engine/pull/waiting-room";
import type { LaneRow } from "@/lib/engine/sql/acquire-lanes";
import { destinationOf, type Destination } from "@/lib/engine/webhook/destination";
import type { Runtime } from "@/lib/infra/runtime";

/** What a lane does with its deliveries: send them, leave them waiting, or end them unsent. */
export type LaneSetup =
  | { mode: "sending"; destination: Destination; onWake?: never }
  | { mode: "waiting" | "closing"; destination?: never; onWake?: () => void; restMs?: number };

/** Nothing wakes the lane when a worker that can open it arrives, as after a bad canary or a missing master key. */
const UNOPENED_REST_MS = 30_000;

export function setupOf(runtime: Runtime, row: LaneRow): LaneSetup {
  const status = statusOf(row);
  if (row.deleted || status === "disabled") return { mode: "closing" };
  if (row.suspended || status !== "active") return { mode: "waiting" };
  if (row.kind === "pull") return { mode: "waiting", onWake: () => announce(runtime.queues, row.id) };
  try {
    return { mode: "sending", destination: destinationOf(runtime, row) };
  } catch (err) {
    runtime.log.error({ err, endpoint: row.id }, "cannot open an endpoint, so its deliveries wait");
    return { mode: "waiting", restMs: UNOPENED_REST_MS };
  }
}
