import { z } from "zod";
import { eventType, eventTypePattern, id, rawJsonResponse, time, rawJson } from "./primitives";

const description = 'Such as `{"data.amount": {"gte": 1000}}`. Numbers keep their full precision.';

export const newSubscription = z.strictObject({
  event_type: eventTypePattern,
  filter: rawJson.optional().meta({ description, example: { "data.amount": { gte: 1000 } } }),
});

export const subscription = z
  .object({
    id: id("sub"),
    endpoint_id: id("ep"),
    event_type: eventTypePattern,
    filter: rawJsonResponse(description),
    created_at: time,
  })
  .meta({ id: "Subscription" });

export type SubscriptionResponse = z.output<typeof subscription>;

export const subscriptionPreview = z
  .object({
    data: z
      .array(
        z.object({
          id: id("evt"),
          type: eventType,
          matched: z.boolean().describe("The event passes this filter."),
          sent: z
            .boolean()
            .describe("The endpoint would receive the event. Without `endpoint_id`, the same as `matched`."),
          filter_limit_exceeded: z
            .boolean()
            .describe("This event exceeds the filter limit, and would be dead-lettered."),
          created_at: time,
        }),
      )
      .describe("The events that were tested, newest first."),
    timed_out: z.boolean().describe("The filter was too slow to be tested against every event."),
  })
  .meta({ id: "SubscriptionPreview" });
