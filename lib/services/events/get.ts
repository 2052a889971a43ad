import { HookhaulError } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { RawJson } from "@/lib/contract/raw-json";
import { contentOf } from "@/lib/engine/stored-event";
import type { Sql } from "@/lib/infra/database/database";
import type { Actor } from "@/lib/services/access/actor";
import { service } from "@/lib/services/service";
import { findEvent, presentEvent } from "./present";

export const getEvent = service(operations.events.get, async ({ id }, { actor }, { db }) => {
  const event = await findEvent(db, actor, id);
  return { ...presentEvent(event), data: contentOf(event).data };
});

export const getPayload = service(
  operations.events.payload,
  async ({ id }, { actor }, { db }) => contentOf(await findUnerased(db, actor, id)).data,
);

export const getMetadata = service(operations.events.metadata, async ({ id }, { actor }, { db }) => {
  const { metadata } = await findEvent(db, actor, id, { withData: false });
  return new RawJson(metadata ?? "null");
});

export async function findUnerased(db: Sql, actor: Actor, id: string) {
  const event = await findEvent(db, actor, id);
  if (!event.erased) return event;
  throw new HookhaulError(
    "not_found",
    `The payload of ${id} was erased. The rest of the event is at /v1/events/${id}.`,
  );
}
