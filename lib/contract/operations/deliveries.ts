import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import type { RawJson } from "@/lib/contract/raw-json";
import {
  attemptCause,
  delivery,
  deliveryStatus,
  deliveryWithAttempts,
} from "@/lib/contract/schemas/delivery";
import { flag, id, page, pageQuery, text, time } from "@/lib/contract/schemas/primitives";
import { selectionFields } from "@/lib/contract/schemas/selection";

const params = z.object({ id: id("dlv") });

export const list = operation({
  method: "GET",
  path: "/v1/deliveries",
  summary: "List deliveries",
  description:
    "The dead-letter queue is `status=dead_lettered&replayed=false`, which leaves out dead letters that were dismissed, and those of erased events and deleted endpoints. A filter that few deliveries match can produce a short or empty page: only a null `next_cursor` ends the list.",
  permission: "read",
  query: z.strictObject({
    ...selectionFields,
    event_id: id("evt").optional(),
    status: deliveryStatus.optional(),
    replayed: flag.optional(),
    dismissed: flag.optional().describe("Filters dead letters by whether they were dismissed."),
    failed_with: attemptCause
      .optional()
      .describe("Only deliveries with an attempt that failed with this cause."),
    attempted_since: time
      .optional()
      .describe(
        "Only deliveries with an attempt at or after this time. With `failed_with`, one attempt must match both.",
      ),
    attempted_until: time
      .optional()
      .describe(
        "Only deliveries with an attempt before this time. With `failed_with`, one attempt must match both.",
      ),
    ...pageQuery,
  }),
  response: page(delivery),
});

export const get = operation({
  method: "GET",
  path: "/v1/deliveries/{id}",
  summary: "Get a delivery and its attempts",
  permission: "read",
  params,
  response: deliveryWithAttempts,
});

export const body = operation({
  method: "GET",
  path: "/v1/deliveries/{id}/body",
  summary: "Get a delivery's request body",
  description:
    "Returns the exact bytes that an attempt signed and sent. Before the first attempt, returns the body that would be sent now.",
  permission: "read",
  params,
  query: z.strictObject({
    attempt_number: z.coerce
      .number<number>()
      .int()
      .min(1)
      .max(1_000_000)
      .optional()
      .describe("Defaults to the latest attempt."),
  }),
  response: z.unknown().describe("The event in the format that the endpoint had.") as z.ZodType<RawJson>,
  rawJsonResponse: true,
});

export const replay = operation({
  method: "POST",
  path: "/v1/deliveries/{id}/replay",
  summary: "Replay a delivery",
  description:
    "Sends the event again as a new delivery, with the same `webhook-id`. A pending delivery is attempted now instead, but never before earlier deliveries with the same ordering key.",
  permission: "replay",
  params,
  body: z.strictObject({ note: text(1000).nullish() }),
  manualSend: true,
  status: 202,
  response: delivery,
});

export const dismiss = operation({
  method: "POST",
  path: "/v1/deliveries/{id}/dismiss",
  summary: "Dismiss a dead letter",
  description:
    "Removes a dead letter from the dead-letter queue, its counts and bulk replays, without sending it. It stays in the delivery log, and can still be replayed by its id.",
  permission: "replay",
  params,
  response: delivery,
});

export const cancel = operation({
  method: "POST",
  path: "/v1/deliveries/{id}/cancel",
  summary: "Cancel a pending delivery",
  description: "A request that is already in flight may still arrive.",
  permission: "replay",
  params,
  response: delivery,
});
