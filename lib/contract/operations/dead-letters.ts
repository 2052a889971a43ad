import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { causeGroup, exportedDeadLetter } from "@/lib/contract/schemas/dead-letter";
import { deadLetterCause } from "@/lib/contract/schemas/delivery";
import { id, page, pageQuery, periodQuery, tenantId } from "@/lib/contract/schemas/primitives";

const filters = {
  tenant: tenantId.optional().describe("Required with an admin key."),
  endpoint_id: id("ep").optional(),
  ...periodQuery,
};

const causes = operation({
  method: "GET",
  path: "/v1/dead-letters/causes",
  summary: "Count dead letters by cause",
  description:
    "Counts outstanding dead letters, most common cause first. A dead letter is outstanding until it is replayed or dismissed, its event is erased, or its endpoint is deleted.",
  permission: "read",
  query: z.strictObject(filters),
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
  query: z.strictObject({ ...filters, cause: deadLetterCause.optional(), ...pageQuery }),
  response: page(exportedDeadLetter),
});

export const deadLetters = { causes, export: exportPage };
