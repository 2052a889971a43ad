import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { id, page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { newSubscription, subscription, subscriptionPreview } from "@/lib/contract/schemas/subscription";

const collection = { path: "/v1/endpoints/{id}/subscriptions", params: z.object({ id: id("ep") }) };

export const subscriptions = {
  create: operation({
    ...collection,
    method: "POST",
    summary: "Subscribe an endpoint",
    description: "An event reaches an endpoint once, however many of its subscriptions match.",
    permission: "manage_endpoints",
    body: newSubscription.extend({
      replaces: id("sub").optional().describe("A subscription to delete in the same transaction."),
    }),
    rawJsonInBody: ["filter"],
    status: 201,
    response: subscription,
    rawJsonInResponse: ["filter"],
  }),
  list: operation({
    ...collection,
    method: "GET",
    summary: "List an endpoint's subscriptions",
    permission: "read",
    query: z.strictObject(pageQuery),
    response: page(subscription),
    rawJsonInResponse: ["data.*.filter"],
  }),
  delete: operation({
    method: "DELETE",
    path: "/v1/endpoints/{id}/subscriptions/{sub}",
    summary: "Delete a subscription",
    description: "Deliveries that are already pending are still sent.",
    permission: "manage_endpoints",
    params: collection.params.extend({ sub: id("sub") }),
  }),
  preview: operation({
    method: "POST",
    path: "/v1/subscription-previews",
    summary: "Preview a subscription against recent events",
    description:
      "Runs the filter on the tenant's latest events of that type: at most 50, and about 1 MiB. Nothing is saved or sent.",
    permission: "read",
    body: newSubscription.extend({
      tenant: tenantId.optional().describe("Required with an admin key."),
      endpoint_id: id("ep")
        .optional()
        .describe("Also applies this endpoint's other subscriptions and version pins, to give `sent`."),
      replaces: id("sub").optional().describe("A subscription of that endpoint to leave out."),
    }),
    rawJsonInBody: ["filter"],
    response: subscriptionPreview,
  }),
};
