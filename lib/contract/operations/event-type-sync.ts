import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { syncedType } from "@/lib/contract/schemas/event-catalog";
import { dryRun } from "@/lib/contract/schemas/event-type";
import { rawJson } from "@/lib/contract/schemas/primitives";

export const sync = operation({
  method: "POST",
  path: "/v1/event-types/sync",
  summary: "Sync the event catalog",
  description:
    "Makes the catalog's event types and versions match the given ones, in one transaction. Differences in the formatting of a schema or an example are ignored.",
  permission: "administer",
  body: z.strictObject({
    catalog: rawJson
      .refine(({ kind }) => kind === "object", 'Give an object such as {"event_types": [...]}.')
      .meta({
        description:
          "As `hookhaul event-types export` writes it: `event_types`, each with its `name`, its fields and its `versions`, oldest first. An omitted field is cleared, except that `internal` is unchanged.",
        example: { event_types: [{ name: "order.created", versions: [{ version: "1" }] }] },
      }),
    prune: z
      .boolean()
      .optional()
      .describe(
        "Also deletes the event types and versions that `catalog` does not have. A request that would delete every event type is rejected.",
      ),
    dry_run: dryRun,
  }),
  rawJsonInBody: ["catalog"],
  maxBodyBytes: 20 * 1024 * 1024,
  response: z.object({ data: z.array(syncedType) }),
});
