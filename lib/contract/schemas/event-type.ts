import { z } from "zod";
import { eventData } from "./new-event";
import { eventType, id, keptJson, readOnly, text, time } from "./primitives";

const description = text(4096);
const EXAMPLE = "A typical `data`. Test events of this type carry it.";
const internal = z.boolean().meta({ description: "Never routed or shown to tenants." });

export const eventTypeFields = z.strictObject({
  description: description.nullish(),
  example: eventData.optional().meta({ description: EXAMPLE, example: { amount: 4999 } }),
  internal: internal.optional().meta({
    description:
      "Never routed or shown to tenants. Left out, it stays as it is, and is false for a new type.",
  }),
  name: readOnly,
  created_at: readOnly,
  updated_at: readOnly,
});

export const catalogueEntry = z
  .object({
    name: eventType,
    description,
    example: keptJson(EXAMPLE),
    internal,
    created_at: time,
    updated_at: time,
  })
  .meta({ id: "EventType" });

export const recentEventType = z
  .object({
    name: eventType,
    last_event_id: id("evt"),
    last_published_at: time,
  })
  .meta({ id: "RecentEventType" });
