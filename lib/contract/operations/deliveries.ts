import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import type { RawJson } from "@/lib/contract/raw-json";
import {
  attemptCause,
  deadLetterCause,
  delivery,
  deliveryStatus,
  deliveryWithAttempts,
} from "@/lib/contract/schemas/delivery";
import {
  eventType,
  flag,
  id,
  page,
  pageQuery,
  periodQuery,
  tenantId,
  text,
  time,
} from "@/lib/contract/schemas/primitives";

const params = z.object({ id: id("dlv") });

export const list = operation({
  method: "GET",
  path: "/v1/deliveries",
  summary: "List deliveries",
  description:
    "The dead-letter queue is `status=dead_lettered&replayed=false`. A filter that few deliveries match can give a short or empty page: only a null `next_cursor` ends the list.",
  permission: "read",
  query: z.strictObject({
    tenant: tenantId.optional(),
    endpoint_id: id("ep").optional(),
    event_id: id("evt").optional(),
    event_type: eventType.optional(),
    status: deliveryStatus.optional(),
    cause: deadLetterCause.optional(),
    replayed: flag.optional(),
    failed_with: attemptCause.optional().meta({ description: "Has an attempt that failed for this cause." }),
    attempted_since: time
      .optional()
      .meta({ description: "Has an attempt, or that attempt, at or after this time." }),
    attempted_until: time
      .optional()
      .meta({ description: "Has an attempt, or that attempt, before this time." }),
    ...periodQuery,
    ...pageQuery,
  }),
  status: 200,
  response: page(delivery),
});

export const get = operation({
  method: "GET",
  path: "/v1/deliveries/{id}",
  summary: "Read a delivery and its attempts",
  permission: "read",
  params,
  status: 200,
  response: deliveryWithAttempts,
});

export const body = operation({
  method: "GET",
  path: "/v1/deliveries/{id}/body",
  summary: "Read a delivery's request body",
  description:
    "The bytes that an attempt signed and sent. Before the first attempt, those that it would send now.",
  permission: "read",
  params,
  query: z.strictObject({
    attempt_number: z.coerce
      .number<number>()
      .int()
      .min(1)
      .max(1_000_000)
      .optional()
      .meta({ description: "The latest attempt unless given." }),
  }),
  status: 200,
  response: z
    .unknown()
    .meta({ description: "The event in the format that the endpoint had." }) as z.ZodType<RawJson>,
  rawJsonResponse: true,
});

export const replay = operation({
  method: "POST",
  path: "/v1/deliveries/{id}/replay",
  summary: "Replay a delivery",
  description:
    "Sends the event again as a new delivery, with the same `webhook-id`. A pending delivery is tried now instead, though never ahead of its ordering key.",
  permission: "replay",
  params,
  body: z.strictObject({ note: text(1000).nullish() }),
  manualSend: true,
  status: 202,
  response: delivery,
});

export const cancel = operation({
  method: "POST",
  path: "/v1/deliveries/{id}/cancel",
  summary: "Cancel a pending delivery",
  description: "A request that is already on its way may still arrive.",
  permission: "replay",
  params,
  status: 200,
  response: delivery,
});
