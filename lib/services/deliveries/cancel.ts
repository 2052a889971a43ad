import { HookhaulError } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { cancelDeliveries } from "@/lib/engine/sql/end-deliveries";
import { touchLanes } from "@/lib/engine/sql/touch-lanes";
import { audit } from "@/lib/services/audit/record";
import { service } from "@/lib/services/service";
import { findDelivery, presentDelivery } from "./present";

export const cancelDelivery = service(
  operations.deliveries.cancel,
  async ({ id }, { actor }, { db, settings, queues }) => {
    const { id: deliveryId, endpoint_id, tenant_id } = await findDelivery(db, actor, id);
    const delivery = await db.transaction(async (store) => {
      await touchLanes(store, [endpoint_id]);
      const cancelled = await cancelDeliveries(store, { deliveryId }, "cancelled_by_user");
      if (cancelled.length > 0) {
        await audit(store, actor, { action: "delivery.cancelled", tenantId: tenant_id, targetId: id });
      }
      const ended = await findDelivery(store, actor, id);
      if (ended.status === "cancelled") return ended;
      throw new HookhaulError(
        "conflict",
        `This delivery has already ended as ${ended.status}. Only a pending one can be cancelled.`,
      );
    });
    queues.wakeLanes([endpoint_id]);
    return presentDelivery(settings, delivery);
  },
);
