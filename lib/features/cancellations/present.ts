import { createdAt, publicId } from "@/lib/contract/ids";
import type { Cancellation } from "@/lib/contract/schemas/cancellation";
import type { PendingSelection } from "@/lib/contract/schemas/selection";
import type { Task } from "@/lib/platform/database/generated/client";
import type { ResolvedSelection } from "@/lib/features/selections/resolve";

/** A cancellation task's `params`. */
export type CancellationParams = {
  requested: PendingSelection;
  selection: ResolvedSelection;
  byAdmin: boolean;
};

export const presentCancellation = (task: Task): Cancellation => ({
  id: publicId("cnl", task.id),
  selection: (task.params as CancellationParams).requested,
  status: task.status === "running" ? "running" : "done",
  total: task.total,
  cancelled: task.queued,
  created_at: createdAt(task.id),
});
