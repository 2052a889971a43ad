import { operations } from "@/lib/contract/operations";
import { cancelDeliveries } from "@/lib/engine/sql/end-deliveries";
import { eraseReplies } from "@/lib/engine/sql/erase-replies";
import { touchLanes } from "@/lib/engine/sql/touch-lanes";
import { sql } from "@/lib/infra/database/database";
import { eraseArchivedEvent } from "@/lib/services/archive/erase-event";
import { audit } from "@/lib/services/audit/record";
import { service } from "@/lib/services/service";
import { findEvent } from "./present";

export const erasePayload = service(
  operations.events.erasePayload,
  async ({ id }, { actor }, { db, queues }) => {
    const lanes = await db.transaction(async (store) => {
      if (await eraseArchivedEvent(store, actor, id, actor.tenant?.id ?? null)) return [];
      const { id: eventId, tenantId } = await findEvent(store, actor, id, { withData: false });
      // This waits for any replay of the event, so the deliveries read below are all that it will ever have.
      const erased = await store.query(sql`
        UPDATE events SET data = NULL, metadata = NULL WHERE id = ${eventId}::uuid AND data IS NOT NULL RETURNING id`);
      if (erased.length > 0) await audit(store, actor, { action: "event.erased", tenantId, targetId: id });

      const pending = await store.prisma.delivery.findMany({ where: { eventId, status: "pending" } });
      const touched = await touchLanes(
        store,
        pending.map(({ endpointId }) => endpointId),
      );
      await cancelDeliveries(store, { eventId }, "payload_erased");
      await store.query(sql`
        UPDATE dead_letters SET erased = true
        WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ${eventId}::uuid))`);
      await eraseReplies(store, [eventId]);
      await store.prisma.erasure.createMany({ data: { eventId }, skipDuplicates: true });
      return touched;
    });
    queues.wakeLanes(lanes);
  },
);
