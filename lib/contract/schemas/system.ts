import { z } from "zod";
import { tenantId, time } from "./primitives";
import { figures } from "./stats";

const worker = z.object({
  id: z.string().describe("The `worker_id` of its attempts."),
  status: z
    .enum(["working", "silent"])
    .describe("`silent` means that the worker is unresponsive and its lease has expired."),
  pool: z.string(),
  started_at: time,
  seen_at: time,
  endpoints: z.int().describe("Endpoints that the worker currently owns."),
  busy_endpoints: z.int(),
});

const queue = z.object({ name: z.string(), waiting: z.int(), delayed: z.int(), active: z.int() });

export const systemHealth = z
  .object({
    workers: z.array(worker),
    redis_reachable: z.boolean(),
    queues: z.array(queue).describe("Empty while Redis is unreachable."),
    backlog: z.int().describe("Pending deliveries, excluding those scheduled for later."),
    due: z
      .int()
      .describe("Deliveries that are due, on endpoints that are neither paused, failing nor rate-limited."),
    oldest_due_at: time.nullable(),
    running_tasks: z.int().describe("Bulk replays, broadcasts and purges."),
    last_hour: figures,
    last_day: figures,
  })
  .meta({ id: "SystemHealth" });

export type SystemHealth = z.output<typeof systemHealth>;

export const searchResult = z
  .object({
    type: z.enum([
      "tenant",
      "endpoint",
      "subscription",
      "event",
      "delivery",
      "replay",
      "broadcast",
      "api_key",
      "user",
    ]),
    id: z.string(),
    tenant: tenantId.nullable(),
    label: z.string().describe("The resource's name, URL, email, event type or status."),
    internal: z.boolean().describe("True for an internal event, which its tenant cannot see."),
    endpoint_id: z.string().nullable().describe("The endpoint that the resource belongs to."),
    created_at: time,
  })
  .meta({ id: "SearchResult" });

export type SearchResult = z.output<typeof searchResult>;
