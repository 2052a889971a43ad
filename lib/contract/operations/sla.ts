import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { month, slaRow } from "@/lib/contract/schemas/sla";

export const sla = operation({
  method: "GET",
  path: "/v1/sla-report",
  summary: "Get a month's SLA report",
  description:
    "Returns a row for each tenant, newest tenant first: how many deliveries arrived within 30 seconds, and whether Hookhaul or the receiver delayed the others.",
  permission: "monitor",
  query: z.strictObject({
    month: month
      .optional()
      .describe("A month in UTC: the current month (the default) or either of the previous two."),
    tenant: tenantId.optional(),
    ...pageQuery,
  }),
  response: page(slaRow),
});
