import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import type { RawJson } from "@/lib/contract/raw-json";
import { event, eventSummary, routingResult } from "@/lib/contract/schemas/event";
import { eventKey, tag } from "@/lib/contract/schemas/new-event";
import { eventType, id, page, pageQuery, periodQuery, tenantId } from "@/lib/contract/schemas/primitives";

const params = z.object({ id: id("evt") });

export const list = operation({
  method: "GET",
  path: "/v1/events",
  summary: "List events",
  description:
    "Leaves `data` out. A filter that few events match can give a short or empty page: only a null `next_cursor` ends the list.",
  permission: "read",
  query: z.strictObject({
    tenant: tenantId.optional(),
    type: eventType.optional(),
    idempotency_key: eventKey.optional(),
    ordering_key: eventKey.optional(),
    tag: tag.optional(),
    search: eventKey
      .optional()
      .meta({ description: "The whole of an id, an idempotency key, an ordering key or a tag." }),
    ...periodQuery,
    ...pageQuery,
  }),
  status: 200,
  response: page(eventSummary),
  rawJsonInResponse: ["data.*.metadata"],
});

export const get = operation({
  method: "GET",
  path: "/v1/events/{id}",
  summary: "Read an event",
  permission: "read",
  params,
  status: 200,
  response: event,
  rawJsonInResponse: ["data", "metadata"],
});

export const payload = operation({
  method: "GET",
  path: "/v1/events/{id}/payload",
  summary: "Read an event's payload",
  description: "The body is `data` alone, byte for byte.",
  permission: "read",
  params,
  status: 200,
  response: z.unknown().meta({ description: "Any JSON value." }) as z.ZodType<RawJson>,
  rawJsonResponse: true,
});

export const metadata = operation({
  ...payload,
  path: "/v1/events/{id}/metadata",
  summary: "Read an event's metadata",
  description: "The body is `metadata` alone, byte for byte, or `null`.",
});

export const erasePayload = operation({
  method: "DELETE",
  path: "/v1/events/{id}/payload",
  summary: "Erase an event's payload",
  description:
    "Removes `data`, `metadata` and the bodies of the receivers' replies, and cancels the event's pending deliveries. It cannot be replayed afterwards. For an event that retention has moved to the archive, the erasure is recorded, and applies whenever the archive is read or restored.",
  permission: "erase",
  params,
  status: 204,
});

export const routing = operation({
  method: "GET",
  path: "/v1/events/{id}/routing",
  summary: "Explain where an event went",
  description: "For each endpoint of the tenant: its delivery, or why it has none.",
  permission: "read",
  params,
  status: 200,
  response: z.object({ data: z.array(routingResult) }),
});
