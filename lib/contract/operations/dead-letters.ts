import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { causeGroup, deadLetterIds, exportedDeadLetter } from "@/lib/contract/schemas/dead-letter";
import { page, pageQuery } from "@/lib/contract/schemas/primitives";
import { selection, selectionFields } from "@/lib/contract/schemas/selection";

const causes = operation({
  method: "GET",
  path: "/v1/dead-letters/causes",
  summary: "Count dead letters by cause",
  description:
    "Counts outstanding dead letters, most common cause first. A dead letter is outstanding until it is replayed or dismissed, its event is erased, or its endpoint is deleted.",
  permission: "read",
  query: z.strictObject(selectionFields),
  response: z.object({
    data: z.array(causeGroup),
    complete: z
      .boolean()
      .describe("False if there are over 100,000 dead letters, in which case only the newest are counted."),
  }),
});

const exportPage = operation({
  method: "GET",
  path: "/v1/dead-letters/export",
  summary: "Export dead letters",
  description:
    "Returns outstanding dead letters, each with its payload and the outcome of its last attempt. Large payloads or a rare cause can produce a short or empty page: only a null `next_cursor` ends the list.",
  permission: "read",
  query: z.strictObject({ ...selectionFields, ...pageQuery }),
  response: page(exportedDeadLetter),
});

const dismiss = operation({
  method: "POST",
  path: "/v1/dead-letters/dismiss",
  summary: "Dismiss dead letters in bulk",
  description:
    "Removes the matching outstanding dead letters from the dead-letter queue, without sending them. Give a selection with at least one field, `delivery_ids`, or both.",
  permission: "replay",
  body: z.strictObject({
    selection: selection.default({}),
    delivery_ids: deadLetterIds.optional(),
    dry_run: z.boolean().default(false),
  }),
  response: z.object({
    total: z.int().describe("The number of dead letters that were dismissed, or that would be in a dry run."),
    complete: z.boolean().describe("False if over 100,000 match. Repeat the request to dismiss the rest."),
  }),
});

export const deadLetters = { causes, export: exportPage, dismiss };
