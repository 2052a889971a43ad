import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { deadLetterIds } from "@/lib/contract/schemas/dead-letter";
import { id, page, pageQuery, tenantId, time } from "@/lib/contract/schemas/primitives";
import { selectionFields } from "@/lib/contract/schemas/selection";
import { replay, replaySource } from "@/lib/contract/schemas/task";

const params = z.object({ id: id("rpl") });

export const create = operation({
  method: "POST",
  path: "/v1/replays",
  summary: "Replay in bulk",
  description:
    "Queues deliveries in the background, preserving the order within each ordering key. Skips erased events, and endpoints that are disabled or deleted. The selection needs at least one field besides `tenant`. Without `tenant`, an admin replays for every tenant.",
  permission: "replay",
  body: z.strictObject({
    ...selectionFields,
    endpoint_id: selectionFields.endpoint_id.nullish(),
    event_type: selectionFields.event_type.nullish(),
    since: time.optional().describe("Deliveries, or for a backfill events, created at or after this time."),
    until: time.nullish().describe("Only those created before this time. A future time counts as now."),
    delivery_ids: deadLetterIds.optional(),
    include: z
      .array(replaySource)
      .min(1)
      .default(["dead_lettered"])
      .describe(
        "`dead_lettered`: dead letters not yet replayed. `cancelled`: deliveries that a user cancelled, unless an attempt succeeded. `backfill`: events that `endpoint_id` subscribes to now and has no delivery for.",
      ),
    resume: z
      .boolean()
      .optional()
      .describe("Also resumes `endpoint_id` if it is disabled. New events wait behind the replayed ones."),
    dry_run: z.boolean().default(false),
  }),
  status: 202,
  okWhen: "This was a dry run, which returns only `total`.",
  response: z.union([replay, z.object({ total: z.int() })]),
});

export const list = operation({
  method: "GET",
  path: "/v1/replays",
  summary: "List bulk replays",
  permission: "read",
  query: z.strictObject({ tenant: tenantId.optional(), ...pageQuery }),
  response: page(replay),
});

export const get = operation({
  method: "GET",
  path: "/v1/replays/{id}",
  summary: "Get a bulk replay's progress",
  permission: "read",
  params,
  response: replay,
});

export const cancel = operation({
  method: "POST",
  path: "/v1/replays/{id}/cancel",
  summary: "Cancel a bulk replay",
  description: "Stops queuing deliveries. Deliveries that are already queued are still sent.",
  permission: "replay",
  params,
  response: replay,
});
