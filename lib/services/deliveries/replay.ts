import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { configOf } from "@/lib/engine/endpoint";
import { chainOf } from "@/lib/engine/policy/routing";
import { bringForward } from "@/lib/engine/sql/bring-forward";
import { IS_REPLAYABLE } from "@/lib/engine/sql/closed-days";
import { requeue } from "@/lib/engine/sql/requeue";
import { touchLanes } from "@/lib/engine/sql/touch-lanes";
import { sql, type Store } from "@/lib/infra/database/database";
import { withPartitions } from "@/lib/infra/database/partitions";
import type { Settings } from "@/lib/infra/settings";
import { audit } from "@/lib/services/audit/record";
import { serviceOnce } from "@/lib/services/once";
import { requireOpen } from "./open-endpoint";
import { findDelivery, presentDelivery, type DeliveryRow } from "./present";

export const replayDelivery = serviceOnce(
  operations.deliveries.replay,
  async ({ id, note = null }, { actor }, { db, settings, queues }, keep) => {
    const original = await findDelivery(db, actor, id);
    const replay = await withPartitions(db, () =>
      db.transaction(async (store) => {
        const replayId = publicId("dlv", await sendAgain(store, settings, original, note));
        await audit(store, actor, {
          action: "delivery.replayed",
          tenantId: original.tenant_id,
          targetId: id,
          detail: { delivery_id: replayId, note },
        });
        return keep(store, presentDelivery(settings, await findDelivery(store, actor, replayId)));
      }),
    );
    queues.wakeLanes([original.endpoint_id]);
    return replay;
  },
);

/** Gives the delivery that will carry the event. */
async function sendAgain(store: Store, settings: Settings, original: DeliveryRow, note: string | null) {
  const { id, tenant_id: tenantId, endpoint_id: endpointId, event_id: eventId } = original;
  const [event] = await store.query<{ sizeBytes: number; orderingKey: string | null }>(sql`
    SELECT size_bytes AS "sizeBytes", ordering_key AS "orderingKey" FROM events
    WHERE id = ${eventId}::uuid AND ${IS_REPLAYABLE} FOR SHARE`);
  if (!event) {
    throw new HookhaulError(
      "conflict",
      `The payload of ${publicId("evt", eventId)} was erased or is past retention, so there is nothing to send. Publish a new event.`,
    );
  }

  await touchLanes(store, [endpointId], { mend: true });
  const endpoint = await store.prisma.endpoint.findUniqueOrThrow({ where: { id: endpointId } });
  requireOpen(endpoint);
  if (await bringForward(store, id)) return id;

  const chain = chainOf(configOf(settings, endpoint).ordering, event.orderingKey);
  const resend = { tenantId, endpointId, eventId, eventType: original.event_type, chain, replayOf: id };
  const [replayId] = await requeue(store, [{ ...resend, sizeBytes: event.sizeBytes }], note);
  return replayId!;
}
