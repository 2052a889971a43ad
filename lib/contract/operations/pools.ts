import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { canary as canaryResponse, newCanary } from "@/lib/contract/schemas/canary";
import { pool, poolName, poolSettings } from "@/lib/contract/schemas/pool";

const byName = { path: "/v1/pools/{name}", params: z.object({ name: poolName }) };

export const pools = {
  list: operation({
    method: "GET",
    path: "/v1/pools",
    summary: "List worker pools",
    description: "A pool exists as soon as a worker, a tenant or a fallback names it.",
    permission: "monitor",
    response: z.object({ data: z.array(pool) }),
  }),
  put: operation({
    ...byName,
    method: "PUT",
    summary: "Set a pool's fallback",
    description:
      "Pools have no fallback by default. Without a fallback, deliveries wait while the pool has no worker.",
    permission: "administer",
    body: poolSettings,
    response: pool,
  }),
};

export const canary = {
  start: operation({
    method: "PUT",
    path: "/v1/canary",
    summary: "Start a canary, or change its tiers",
    description:
      "Moves the unpinned tenants of these tiers to the canary pool. Rolls back automatically if the canary's success rate is worse than that of the other tenants.",
    permission: "administer",
    body: newCanary,
    response: canaryResponse,
  }),
  get: operation({
    method: "GET",
    path: "/v1/canary",
    summary: "Get the canary's status",
    description: "`data` is null if there is no canary.",
    permission: "monitor",
    response: z.object({ data: canaryResponse.nullable() }),
  }),
  end: operation({
    method: "DELETE",
    path: "/v1/canary",
    summary: "End the canary",
    description: "The canary's tenants return to the default pool.",
    permission: "administer",
  }),
};
