import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { month, slaRow } from "@/lib/contract/schemas/sla";

export const sla = operation({
  method: "GET",
  path: "/v1/sla-report",
  summary: "Get a month's SLA report",
  description:
    "A row for each tenant, newest tenant first: how many deliveries arrived within 30 seconds, and who delayed the rest.",
  permission: "monitor",
  query: z.strictObject({
    month: month
      .optional()
      .meta({ description: "In UTC. This month, which is the default, or one of the two before." }),
    tenant: tenantId.optional(),
    ...pageQuery,
  }),
  status: 200,
  response: page(slaRow),
});
