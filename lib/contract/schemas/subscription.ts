import { z } from "zod";
import { eventTypePattern, id, time, verbatimJson } from "./primitives";

const description = 'Such as `{"data.amount": {"gte": 1000}}`. Its numbers keep all of their digits.';

export const newSubscription = z.strictObject({
  event_type: eventTypePattern,
  filter: verbatimJson.optional().meta({ description, example: { "data.amount": { gte: 1000 } } }),
});

export const subscription = z
  .object({
    id: id("sub"),
    endpoint_id: id("ep"),
    event_type: eventTypePattern,
    filter: z.unknown().meta({ description }),
    created_at: time,
  })
  .meta({ id: "Subscription" });
