import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { page, pageQuery } from "@/lib/contract/schemas/primitives";
import { selectionFields } from "@/lib/contract/schemas/selection";
import { receivedDelivery, selectionSummary } from "@/lib/contract/schemas/selection-report";

const summary = operation({
  method: "GET",
  path: "/v1/selections/summary",
  summary: "Summarize a selection",
  description: "Counts the matching deliveries by status and by tenant, and returns some of their events.",
  permission: "read",
  query: z.strictObject(selectionFields),
  response: selectionSummary,
});

const received = operation({
  method: "GET",
  path: "/v1/selections/received",
  summary: "List who received a selection's events",
  description:
    "Returns the matching deliveries that have a successful attempt, whatever their status. A selection that few deliveries match can produce a short or empty page: only a null `next_cursor` ends the list.",
  permission: "read",
  query: z.strictObject({
    ...selectionFields,
    ...pageQuery,
    limit: z.coerce.number<number>().int().min(1).max(1000).default(50),
  }),
  response: page(receivedDelivery),
});

export const selections = { summary, received };
