import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { canary as canaryReply, newCanary } from "@/lib/contract/schemas/canary";
import { pool, poolName, poolSettings } from "@/lib/contract/schemas/pool";

const one = { path: "/v1/pools/{name}", params: z.object({ name: poolName }) };

export const pools = {
  list: operation({
    method: "GET",
    path: "/v1/pools",
    summary: "List the pools of workers",
    description: "A pool exists as soon as a worker, a tenant or a fallback names it.",
    permission: "monitor",
    status: 200,
    response: z.object({ data: z.array(pool) }),
  }),
  put: operation({
    ...one,
    method: "PUT",
    summary: "Set a pool's fallback",
    description:
      "A pool has no fallback until you set one, so its tenants' deliveries wait while it has no worker.",
    permission: "administer",
    body: poolSettings,
    status: 200,
    response: pool,
  }),
};

export const canary = {
  start: operation({
    method: "PUT",
    path: "/v1/canary",
    summary: "Start a canary, or change its tiers",
    description:
      "The pool takes the tenants of these tiers that are not pinned, and hands them back by itself if it does worse than the rest.",
    permission: "administer",
    body: newCanary,
    status: 200,
    response: canaryReply,
  }),
  get: operation({
    method: "GET",
    path: "/v1/canary",
    summary: "Compare the canary with the rest",
    description: "`data` is null while there is none.",
    permission: "monitor",
    status: 200,
    response: z.object({ data: canaryReply.nullable() }),
  }),
  end: operation({
    method: "DELETE",
    path: "/v1/canary",
    summary: "End the canary",
    description: "Its tenants go back to the default pool.",
    permission: "administer",
    status: 204,
  }),
};
