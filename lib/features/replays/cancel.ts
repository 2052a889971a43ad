import { conflict } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { cancelChildren } from "./parent-task";
import { findReplay, presentReplay } from "./present";

export const cancelReplay = service(operations.replays.cancel, ({ id }, { actor }, { db }) =>
  db.transaction(async (store) => {
    const { id: taskId, tenantId } = await findReplay(store, actor, id);
    // Waits for any batch that is being queued, so that the count in the response is final.
    const { count } = await store.prisma.task.updateMany({
      where: { id: taskId, status: "running" },
      data: { status: "cancelled" },
    });
    if (count > 0) {
      if (tenantId === null) await cancelChildren(store, taskId);
      await audit(store, actor, { action: "replay.cancelled", tenantId, targetId: id });
    }
    const task = await findReplay(store, actor, id);
    if (task.status === "cancelled") return presentReplay(task);
    throw conflict(
      "This replay has already queued all of its deliveries. To stop them, pause the endpoint or cancel the deliveries.",
    );
  }),
);
