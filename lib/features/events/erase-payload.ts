import { operations } from "@/lib/contract/operations";
import { cancelDeliveries } from "@/lib/pipeline/delivery/sql/end-deliveries";
import { eraseResponses } from "./sql/erase-responses";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { sql } from "@/lib/platform/database/database";
import { eraseArchivedEvent } from "@/lib/features/retention/erase-archived-event";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { findEvent } from "./present";

export const erasePayload = service(
  operations.events.erasePayload,
  async ({ id }, { actor }, { db, queues }) => {
    const lanes = await db.transaction(async (store) => {
      if (await eraseArchivedEvent(store, actor, id, actor.tenant?.id ?? null)) return [];
      const { id: eventId, tenantId } = await findEvent(store, actor, id, { withData: false });
      // This waits for any replay of the event, so the deliveries read below are all that the event will ever have.
      const erased = await store.query(sql`
        UPDATE events SET data = NULL, metadata = NULL WHERE id = ${eventId}::uuid AND data IS NOT NULL RETURNING id`);
      if (erased.length > 0) await audit(store, actor, { action: "event.erased", tenantId, targetId: id });

      const pending = await store.prisma.delivery.findMany({ where: { eventId, status: "pending" } });
      const invalidated = await invalidateLanes(
        store,
        pending.map(({ endpointId }) => endpointId),
      );
      await cancelDeliveries(store, { eventId }, "payload_erased");
      await store.query(sql`
        UPDATE dead_letters SET erased = true
        WHERE delivery_id = ANY(ARRAY(SELECT id FROM deliveries WHERE event_id = ${eventId}::uuid))`);
      await eraseResponses(store, [eventId]);
      await store.prisma.erasure.createMany({ data: { eventId }, skipDuplicates: true });
      return invalidated;
    });
    queues.wakeLanes(lanes);
  },
);
