import { conflict } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { findDelivery, presentDelivery } from "@/lib/features/deliveries/present";
import { markDismissed } from "./sql/mark-dismissed";

export const dismissDelivery = service(operations.deliveries.dismiss, ({ id }, { actor }, { db, settings }) =>
  db.transaction(async (store) => {
    const { id: deliveryId, tenant_id: tenantId, status } = await findDelivery(store, actor, id);
    if (status !== "dead_lettered") {
      throw conflict(`This delivery is ${status}. Only a dead letter can be dismissed.`);
    }
    if ((await markDismissed(store, sql`delivery_id = ${deliveryId}::uuid`)) > 0) {
      await audit(store, actor, { action: "delivery.dismissed", tenantId, targetId: id });
    }
    const delivery = await findDelivery(store, actor, id);
    if (!delivery.dismissed_at) {
      throw conflict("This dead letter has already been replayed, so there is nothing to dismiss.");
    }
    return presentDelivery(settings, actor, delivery);
  }),
);
