import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { auditEntry } from "@/lib/contract/schemas/audit-entry";
import { page, pageQuery, periodQuery, tenantId, text } from "@/lib/contract/schemas/primitives";

export const auditLog = {
  list: operation({
    method: "GET",
    path: "/v1/audit-log",
    summary: "List who changed what",
    description: "Has an entry for every change, and for every reading of a secret.",
    permission: "read",
    query: z.strictObject({
      tenant: tenantId.optional(),
      action: text(100).optional(),
      target_id: text(256).optional(),
      actor_id: text(128).optional(),
      ...periodQuery,
      ...pageQuery,
    }),
    status: 200,
    response: page(auditEntry),
  }),
};
