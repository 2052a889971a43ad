import { z } from "zod";
import { HEALTH_STATES } from "@/lib/contract/health";
import { LIMITS } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import { eventType, id, pageQuery, tenantId, text, time } from "@/lib/contract/schemas/primitives";
import {
  deliveryHistogram,
  endpointHealth,
  healthPage,
  stats,
  tenantHealth,
} from "@/lib/contract/schemas/stats";
import { searchResult, systemHealth } from "@/lib/contract/schemas/system";

const scopeQuery = {
  tenant: tenantId.optional(),
  endpoint_id: id("ep").optional(),
  event_type: eventType.optional().describe("With an admin key, also requires `tenant` or `endpoint_id`."),
};

export const get = operation({
  method: "GET",
  path: "/v1/stats",
  summary: "Get delivery statistics",
  description:
    "The bucket size (`step_s`) depends on the time range, which is widened to whole buckets. Days are in UTC. An admin who specifies no tenant or endpoint gets totals for all tenants.",
  permission: "read",
  query: z.strictObject({
    ...scopeQuery,
    since: time
      .optional()
      .describe(`Up to ${LIMITS.statsDays} days ago. Defaults to one day before \`until\`.`),
    until: time.optional().describe("Defaults to now."),
  }),
  response: stats,
});

export const deliveries = operation({
  method: "GET",
  path: "/v1/delivery-counts",
  summary: "Count deliveries by status",
  description:
    "Counts exactly the deliveries that `GET /v1/deliveries` lists for the same filters. The first and last time buckets are cut to the period.",
  permission: "read",
  query: z.strictObject({
    ...scopeQuery,
    since: time.optional().describe("Defaults to the start of the hour one day before `until`."),
    until: time.optional().describe("Exclusive. Defaults to now."),
  }),
  response: deliveryHistogram,
});

const healthQuery = {
  period: z.enum(["hour", "day"]).default("day").describe("The period of the figures about attempts."),
  state: z.enum(HEALTH_STATES).optional(),
  sort: z.enum(["worst", "traffic", "backlog", "dead_letters"]).default("worst"),
  ...pageQuery,
};

const RANKED =
  "The ranking is recomputed for each page, so a row whose health changes can move between pages.";

export const tenants = operation({
  method: "GET",
  path: "/v1/tenant-health",
  summary: "List tenants by health",
  description: RANKED,
  permission: "monitor",
  query: z.strictObject({
    search: text(256).optional().describe("Part of a tenant's id or name. Case-insensitive."),
    ...healthQuery,
  }),
  response: healthPage(tenantHealth),
});

export const endpoints = operation({
  method: "GET",
  path: "/v1/endpoint-health",
  summary: "List a tenant's endpoints by health",
  description: RANKED,
  permission: "read",
  query: z.strictObject({
    tenant: tenantId.optional().describe("Required with an admin key."),
    endpoint_ids: z
      .string()
      .regex(/^ep_[0-9a-f]{32}(,ep_[0-9a-f]{32}){0,99}$/, "Give up to 100 endpoint ids, separated by commas.")
      .optional(),
    ...healthQuery,
  }),
  response: healthPage(endpointHealth),
});

export const system = operation({
  method: "GET",
  path: "/v1/system-health",
  summary: "Get the health of workers and queues",
  permission: "monitor",
  response: systemHealth,
});

export const search = operation({
  method: "GET",
  path: "/v1/search",
  summary: "Search across tenants",
  description:
    "Accepts any id, part of a tenant's id or name, of a user's email or of an endpoint's URL, or an event's whole idempotency key, ordering key or tag. Returns up to ten results for each kind of match, exact matches first. Only a caller who can manage users finds them.",
  permission: "monitor",
  query: z.strictObject({ q: text(LIMITS.urlLength).trim().min(1) }),
  response: z.object({ data: z.array(searchResult) }),
});
