import { HookhaulError } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { contentOf } from "@/lib/engine/stored-event";
import { service } from "@/lib/services/service";
import { findEvent, presentEvent } from "./present";

export const getEvent = service(operations.events.get, async ({ id }, { actor }, { db }) => {
  const event = await findEvent(db, actor, id);
  return { ...presentEvent(event), data: contentOf(event).data };
});

export const getPayload = service(operations.events.payload, async ({ id }, { actor }, { db }) => {
  const event = await findEvent(db, actor, id);
  if (!event.erased) return contentOf(event).data;
  throw new HookhaulError(
    "not_found",
    `The payload of ${id} was erased. The rest of the event is at /v1/events/${id}.`,
  );
});
