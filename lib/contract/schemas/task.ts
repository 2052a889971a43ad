import { z } from "zod";
import { deadLetterCause } from "./delivery";
import { eventType, eventTypePattern, id, tenantId, time } from "./primitives";

const status = z.enum(["running", "done", "cancelled"]);

export const replaySource = z.enum(["dead_lettered", "delivered", "cancelled", "backfill"]);

export type ReplaySource = z.output<typeof replaySource>;

export const replay = z
  .object({
    id: id("rpl"),
    tenant: tenantId.nullable().describe("Null for a replay across tenants."),
    endpoint_id: id("ep").nullable(),
    event_type: eventTypePattern.nullable(),
    tag: z.string().nullable(),
    cause: deadLetterCause.nullable(),
    delivery_ids: z.array(id("dlv")).nullable(),
    since: time,
    until: time,
    include: z.array(replaySource),
    status,
    total: z
      .int()
      .describe(
        "The number of deliveries found so far. Final once queuing has begun, or across tenants when done.",
      ),
    queued: z.int().describe("Can end below `total` if another replay queued some deliveries first."),
    created_at: time,
  })
  .meta({ id: "Replay" });

export const broadcast = z
  .object({
    id: id("brd"),
    type: eventType,
    status: status.exclude(["cancelled"]),
    total: z
      .int()
      .describe(
        "Tenants that subscribe to the type. When done, excludes tenants whose filters did not match.",
      ),
    queued: z.int().describe("Tenants that have the event so far."),
    created_at: time,
  })
  .meta({ id: "Broadcast" });
