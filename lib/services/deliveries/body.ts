import { publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { RawJson } from "@/lib/contract/raw-json";
import { messageOf } from "@/lib/engine/webhook/message";
import { findUnerased } from "@/lib/services/events/get";
import { service } from "@/lib/services/service";
import { findDelivery } from "./present";

export const getDeliveryBody = service(operations.deliveries.body, async ({ id }, { actor }, { db }) => {
  const { event_id } = await findDelivery(db, actor, id);
  const event = await findUnerased(db, actor, publicId("evt", event_id));
  const sequence = event.sequence === null ? null : Number(event.sequence);
  return new RawJson(messageOf({ ...event, sequence, data: event.data! }).body.toString());
});
