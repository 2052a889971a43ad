import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import { eventType, id, pageQuery, tenantId, text, time } from "@/lib/contract/schemas/primitives";
import { endpointHealth, HEALTH_STATES, healthPage, stats, tenantHealth } from "@/lib/contract/schemas/stats";
import { searchResult, systemHealth } from "@/lib/contract/schemas/system";

export const get = operation({
  method: "GET",
  path: "/v1/stats",
  summary: "Get figures over time",
  description:
    "The step follows from the range, which is widened to whole steps. Days are those of UTC. An admin who names no tenant or endpoint gets all tenants together.",
  permission: "read",
  query: z.strictObject({
    tenant: tenantId.optional(),
    endpoint_id: id("ep").optional(),
    event_type: eventType
      .optional()
      .meta({ description: "An admin must name a tenant or endpoint with it." }),
    since: time
      .optional()
      .meta({ description: `Up to ${LIMITS.statsDays} days ago. By default a day before \`until\`.` }),
    until: time.optional().meta({ description: "By default now." }),
  }),
  status: 200,
  response: stats,
});

const healthQuery = {
  period: z.enum(["hour", "day"]).default("day"),
  state: z.enum(HEALTH_STATES).optional(),
  sort: z.enum(["worst", "traffic", "backlog", "dead_letters"]).default("worst"),
  ...pageQuery,
};

const RANKED =
  "The order is worked out anew for each page, so a row whose health changes can move between pages.";

export const tenants = operation({
  method: "GET",
  path: "/v1/tenant-health",
  summary: "List tenants, worst first",
  description: RANKED,
  permission: "monitor",
  query: z.strictObject({
    search: text(256).optional().meta({ description: "Part of a tenant's id or name, in any case." }),
    ...healthQuery,
  }),
  status: 200,
  response: healthPage(tenantHealth),
});

export const endpoints = operation({
  method: "GET",
  path: "/v1/endpoint-health",
  summary: "List a tenant's endpoints, worst first",
  description: RANKED,
  permission: "read",
  query: z.strictObject({
    tenant: tenantId.optional().meta({ description: "Required with an admin key." }),
    endpoint_ids: z
      .string()
      .regex(/^ep_[0-9a-f]{32}(,ep_[0-9a-f]{32}){0,99}$/, "Give up to 100 endpoint ids, separated by commas.")
      .optional(),
    ...healthQuery,
  }),
  status: 200,
  response: healthPage(endpointHealth),
});

export const system = operation({
  method: "GET",
  path: "/v1/system-health",
  summary: "Get the health of workers and queues",
  permission: "monitor",
  status: 200,
  response: systemHealth,
});

export const search = operation({
  method: "GET",
  path: "/v1/search",
  summary: "Find something in any tenant",
  description:
    "Takes any id, part of a tenant's id or name or of an endpoint's URL, or an event's whole idempotency key, ordering key or tag. Gives up to ten results for each of these.",
  permission: "monitor",
  query: z.strictObject({ q: text(LIMITS.urlLength).trim().min(1) }),
  status: 200,
  response: z.object({ data: z.array(searchResult) }),
});
