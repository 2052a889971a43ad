import { cancelDeliveries } from "@/lib/pipeline/delivery/sql/end-deliveries";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import type { TaskStep } from "@/lib/features/tasks/step";
import { findPending } from "./find-pending";
import type { CancellationParams } from "./present";

/** The task's `queued` counts the deliveries that it has cancelled. */
export const cancellationStep: TaskStep = async (store, task) => {
  const { selection } = task.params as CancellationParams;
  const cursor = task.cursor as { before: string } | null;
  const { deliveryIds, endpointIds, last } = await findPending(store, selection, cursor?.before);

  const lanes = await invalidateLanes(store, endpointIds);
  const cancelled = await cancelDeliveries(store, { deliveryIds }, "cancelled_by_user");
  const queued = task.queued + cancelled.length;
  const counts = { queued, total: Math.max(task.total, queued) };
  return { lanes, change: last ? { ...counts, cursor: { before: last } } : { ...counts, status: "done" } };
};
