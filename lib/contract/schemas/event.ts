import { z } from "zod";
import { delivery, FILTER_LIMIT_EXCEEDED } from "./delivery";
import { eventType, id, rawJsonResponse, tenantId, time } from "./primitives";

export const eventSummary = z
  .object({
    id: id("evt"),
    tenant: tenantId,
    type: eventType,
    source: z.string().nullable(),
    version: z.string().nullable(),
    timestamp: z.string().meta({ format: "date-time" }),
    idempotency_key: z.string().nullable(),
    ordering_key: z.string().nullable(),
    sequence: z.int().nullable(),
    tags: z.array(z.string()),
    metadata: rawJsonResponse("As published, or null."),
    deliver_at: time.nullable(),
    size_bytes: z.int().describe("The size of `data` as published."),
    payload_erased: z.boolean(),
    created_at: time,
  })
  .meta({ id: "EventSummary" });

export type EventSummary = z.output<typeof eventSummary>;

/** One request of a payload search stops at the event that reaches either limit. */
export const PAYLOAD_SEARCH = { events: 5000, bytes: 8 * 2 ** 20, maxTextLength: 256 };

export const searchProgress = z.object({
  events: z.int().describe("How many events this request searched."),
  back_to: time.nullable().describe("The creation time that the search has reached. Null on the last page."),
});

export const event = z
  .object({
    ...eventSummary.shape,
    data: rawJsonResponse("The published bytes. Null once erased."),
  })
  .meta({ id: "Event" });

const noMatchReason = z.enum([
  "internal_type",
  "created_later",
  "not_subscribed",
  "filtered_out",
  FILTER_LIMIT_EXCEEDED,
  "other_version",
  "subscribed_later",
  "payload_erased",
]);

export type NoMatchReason = z.output<typeof noMatchReason>;

export const routingResult = z
  .object({
    endpoint_id: id("ep"),
    url: z
      .string()
      .nullable()
      .describe(
        "The URL of the delivery's latest attempt, or else the endpoint's current URL. Null for a pull endpoint.",
      ),
    matched: z.boolean(),
    reason: noMatchReason
      .nullable()
      .describe(
        "Why the event has no delivery to this endpoint, based on the endpoint's current subscriptions.",
      ),
    detail: z.string().nullable().describe("A readable explanation, with how to fix the cause."),
    delivery: delivery.nullable().describe("The event's latest delivery to this endpoint."),
  })
  .meta({ id: "RoutingResult" });
