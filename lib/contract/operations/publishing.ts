import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import { newEvent, receipt } from "@/lib/contract/schemas/new-event";

export const publish = operation({
  method: "POST",
  path: "/v1/events",
  summary: "Publish an event",
  description:
    "Responds once the event and its deliveries are committed. An `Idempotency-Key` header is used as `idempotency_key`. The body may also be a CloudEvent, structured or binary.",
  permission: "publish",
  body: newEvent,
  rawJsonInBody: ["data", "metadata"],
  maxBodyBytes: LIMITS.dataBytes + LIMITS.bodyBytes,
  handlesIdempotencyKey: () => true,
  status: 202,
  response: receipt,
});

export const publishBatch = operation({
  method: "POST",
  path: "/v1/events/batch",
  summary: "Publish a batch",
  description:
    "Stores all of the events or none, and returns results in the same order. An `Idempotency-Key` header applies to each event that has no `idempotency_key`. Also accepts `application/cloudevents-batch+json`.",
  permission: "publish",
  body: z.strictObject({
    // Counted first, so that an oversized batch is rejected without validating each event.
    events: z.preprocess((events: z.input<typeof newEvent>[], context) => {
      if (Array.isArray(events) && events.length > LIMITS.batchEvents) {
        context.addIssue(`Give at most ${LIMITS.batchEvents} events, and the rest in another batch.`);
      }
      return events;
    }, z.array(newEvent).min(1).max(LIMITS.batchEvents)),
  }),
  rawJsonInBody: ["events.*.data", "events.*.metadata"],
  maxBodyBytes: LIMITS.batchBytes,
  status: 202,
  response: z.object({ data: z.array(receipt) }),
});
