import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import type { RawJson } from "@/lib/contract/raw-json";
import {
  event,
  eventSummary,
  PAYLOAD_SEARCH,
  routingResult,
  searchProgress,
} from "@/lib/contract/schemas/event";
import { eventKey, tag } from "@/lib/contract/schemas/new-event";
import {
  eventType,
  id,
  page,
  pageQuery,
  periodQuery,
  tenantId,
  text,
} from "@/lib/contract/schemas/primitives";

const params = z.object({ id: id("evt") });

export const list = operation({
  method: "GET",
  path: "/v1/events",
  summary: "List events",
  description:
    "Omits `data`. A filter that few events match can produce a short or empty page: only a null `next_cursor` ends the list.",
  permission: "read",
  query: z.strictObject({
    tenant: tenantId.optional(),
    type: eventType.optional(),
    idempotency_key: eventKey.optional(),
    ordering_key: eventKey.optional(),
    tag: tag.optional(),
    search: eventKey
      .optional()
      .describe("A whole event id, idempotency key, ordering key or tag. The case of a tag is ignored."),
    contains: text(PAYLOAD_SEARCH.maxTextLength)
      .min(1, "Give the text to search for, or omit this parameter.")
      .optional()
      .describe(
        `Literal text in \`data\` or \`metadata\`, as it is or with JSON escapes. The case of ASCII letters is ignored. One request searches up to ${PAYLOAD_SEARCH.events} events or about ${PAYLOAD_SEARCH.bytes / 2 ** 20} MiB.`,
      ),
    ...periodQuery,
    ...pageQuery,
  }),
  response: page(eventSummary).extend({
    searched: searchProgress.optional().describe("Only with `contains`."),
  }),
  rawJsonInResponse: ["data.*.metadata"],
});

export const get = operation({
  method: "GET",
  path: "/v1/events/{id}",
  summary: "Get an event",
  permission: "read",
  params,
  response: event,
  rawJsonInResponse: ["data", "metadata"],
});

export const payload = operation({
  method: "GET",
  path: "/v1/events/{id}/payload",
  summary: "Get an event's payload",
  description: "The body is `data` alone, byte for byte.",
  permission: "read",
  params,
  response: z.unknown().describe("Any JSON value.") as z.ZodType<RawJson>,
  rawJsonResponse: true,
});

export const metadata = operation({
  ...payload,
  path: "/v1/events/{id}/metadata",
  summary: "Get an event's metadata",
  description: "The body is `metadata` alone, byte for byte, or `null`.",
});

export const erasePayload = operation({
  method: "DELETE",
  path: "/v1/events/{id}/payload",
  summary: "Erase an event's payload",
  description:
    "Removes `data`, `metadata` and the receivers' response bodies, and cancels the event's pending deliveries. The event can no longer be replayed. For an event that retention has moved to the archive, the erasure is recorded, and applies whenever the archive is read or restored.",
  permission: "erase",
  params,
});

export const routing = operation({
  method: "GET",
  path: "/v1/events/{id}/routing",
  summary: "Explain an event's routing",
  description:
    "Returns, for each of the tenant's endpoints, the delivery or the reason that none was created.",
  permission: "read",
  params,
  response: z.object({ data: z.array(routingResult) }),
});
