import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { month } from "@/lib/contract/schemas/sla";
import { USAGE_MONTHS_KEPT, usageRow } from "@/lib/contract/schemas/usage";

export const usage = operation({
  method: "GET",
  path: "/v1/usage",
  summary: "Get a month's usage",
  description:
    "Returns a row for each tenant, newest tenant first, with its events, deliveries, attempts and payload bytes. A deleted tenant has a row for the months in which it had usage.",
  permission: "monitor",
  query: z.strictObject({
    month: month
      .optional()
      .describe(
        `A month in UTC: the current month (the default) or one of the previous ${USAGE_MONTHS_KEPT}.`,
      ),
    tenant: tenantId.optional(),
    ...pageQuery,
  }),
  response: page(usageRow),
});
