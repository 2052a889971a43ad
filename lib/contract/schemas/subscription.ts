import { z } from "zod";
import { eventType, eventTypePattern, id, rawJsonResponse, time, rawJson } from "./primitives";

const description = 'Such as `{"data.amount": {"gte": 1000}}`. Its numbers keep all of their digits.';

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
          matched: z.boolean(),
          filter_limit_exceeded: z
            .boolean()
            .meta({ description: "The filter is over budget for this event, which would be dead-lettered." }),
          created_at: time,
        }),
      )
      .meta({ description: "The events that were tried, newest first." }),
    timed_out: z.boolean().meta({ description: "The filter was too slow to be tried on all of them." }),
  })
  .meta({ id: "SubscriptionPreview" });
