import { z } from "zod";
import { attempt, deliveryStatus } from "./delivery";
import { eventType, id, tenantId, time } from "./primitives";

const counts = {
  total: z.int(),
  by_status: z.object({ pending: z.int(), delivered: z.int(), dead_lettered: z.int(), cancelled: z.int() }),
};

export const selectionSummary = z
  .object({
    ...counts,
    tenant_count: z.int(),
    tenants: z
      .array(z.object({ tenant: tenantId, ...counts }))
      .describe("The 100 tenants with the most deliveries, largest first."),
    sample_events: z
      .array(
        z.object({
          id: id("evt"),
          tenant: tenantId,
          type: eventType,
          tags: z.array(z.string()),
          created_at: time,
        }),
      )
      .describe("Up to 10 of the newest events."),
    complete: z
      .boolean()
      .describe(
        "False if the period has over 500,000 deliveries, in which case only the newest are examined. Narrow it with `since`.",
      ),
  })
  .meta({ id: "SelectionSummary" });

export type SelectionSummary = z.output<typeof selectionSummary>;

export const receivedDelivery = z
  .object({
    tenant: tenantId,
    endpoint_id: id("ep"),
    url: z.string().describe("Where the successful attempt went."),
    event_id: id("evt"),
    event_type: eventType,
    delivery_id: id("dlv"),
    status: deliveryStatus.describe("`cancelled` if the request was in flight when it was cancelled."),
    received_at: time.describe("When the first successful attempt began."),
    http_status: attempt.shape.http_status,
  })
  .meta({ id: "ReceivedDelivery" });

export type ReceivedDelivery = z.output<typeof receivedDelivery>;
