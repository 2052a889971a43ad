import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { id } from "@/lib/contract/schemas/primitives";

const MAX_PULLED = 250;
const MAX_ACKNOWLEDGED = 1000;

const onEndpoint = {
  method: "POST",
  params: z.object({ id: id("ep") }),
  permission: "pull",
} as const;

const pulledDelivery = z
  .object({
    delivery_id: id("dlv"),
    headers: z.record(z.string(), z.string()).describe("The same signed headers as a webhook request."),
    body: z.string().describe("The text that the signature covers."),
  })
  .meta({ id: "PulledDelivery" });

export const pull = operation({
  ...onEndpoint,
  path: "/v1/endpoints/{id}/pull",
  summary: "Pull deliveries",
  description:
    "For an endpoint of kind `pull`. Each delivery is leased to the caller, and is retried unless it is acknowledged in time.",
  body: z.strictObject({
    limit: z.int().min(1).max(MAX_PULLED).default(50),
    wait_s: z.number().min(0).max(60).default(0).describe("How long to wait if no delivery is available."),
    lease_s: z
      .number()
      .min(1)
      .max(3600)
      .default(60)
      .describe("How long you have to acknowledge the deliveries."),
  }),
  longPolls: true,
  payloadSourceId: (input: { id: string }) => input.id,
  response: z.object({ data: z.array(pulledDelivery) }),
});

export const ack = operation({
  ...onEndpoint,
  path: "/v1/endpoints/{id}/ack",
  summary: "Acknowledge pulled deliveries",
  description: "Marks the deliveries as delivered. This request is safe to retry.",
  body: z.strictObject({ delivery_ids: z.array(id("dlv")).max(MAX_ACKNOWLEDGED) }),
  response: z.object({
    acknowledged: z.array(id("dlv")).describe("The deliveries that are now marked as delivered."),
    rejected: z
      .array(id("dlv"))
      .describe(
        "The other deliveries: the lease expired, the delivery was cancelled, or it was not pulled from this endpoint.",
      ),
  }),
});
