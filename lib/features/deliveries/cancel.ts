import { conflict } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { cancelDeliveries } from "@/lib/pipeline/delivery/sql/end-deliveries";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { findDelivery, presentDelivery } from "./present";

export const cancelDelivery = service(
  operations.deliveries.cancel,
  async ({ id }, { actor }, { db, settings, queues }) => {
    const { id: deliveryId, endpoint_id, tenant_id } = await findDelivery(db, actor, id);
    const delivery = await db.transaction(async (store) => {
      await invalidateLanes(store, [endpoint_id]);
      const cancelled = await cancelDeliveries(store, { deliveryId }, "cancelled_by_user");
      if (cancelled.length > 0) {
        await audit(store, actor, { action: "delivery.cancelled", tenantId: tenant_id, targetId: id });
      }
      const ended = await findDelivery(store, actor, id);
      if (ended.status === "cancelled") return ended;
      throw conflict(
        `This delivery has already ended as ${ended.status}. Only a pending delivery can be cancelled.`,
      );
    });
    queues.wakeLanes([endpoint_id]);
    return presentDelivery(settings, actor, delivery);
  },
);
