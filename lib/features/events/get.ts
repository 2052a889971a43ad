import { HookhaulError } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { RawJson } from "@/lib/contract/raw-json";
import { storedEventContent } from "./stored-event";
import type { Sql } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { service } from "@/lib/features/common/service";
import { findEvent, presentEvent } from "./present";

export const getEvent = service(operations.events.get, async ({ id }, { actor }, { db }) => {
  const event = await findEvent(db, actor, id);
  return { ...presentEvent(event), data: storedEventContent(event).data };
});

export const getPayload = service(
  operations.events.payload,
  async ({ id }, { actor }, { db }) => storedEventContent(await findEventWithPayload(db, actor, id)).data,
);

export const getMetadata = service(operations.events.metadata, async ({ id }, { actor }, { db }) => {
  const { metadata } = await findEvent(db, actor, id, { withData: false });
  return new RawJson(metadata ?? "null");
});

export async function findEventWithPayload(db: Sql, actor: Actor, id: string) {
  const event = await findEvent(db, actor, id);
  if (!event.erased) return event;
  throw new HookhaulError(
    "not_found",
    `The payload of ${id} was erased. The rest of the event is at /v1/events/${id}.`,
  );
}
