import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { auditEntry } from "@/lib/contract/schemas/audit-entry";
import { page, pageQuery, periodQuery, tenantId, text } from "@/lib/contract/schemas/primitives";

export const auditLog = {
  list: operation({
    method: "GET",
    path: "/v1/audit-log",
    summary: "List audit log entries",
    description: "The audit log records every change, and every time a secret is read.",
    permission: "read",
    query: z.strictObject({
      tenant: tenantId.optional(),
      action: text(100).optional(),
      target_id: text(256).optional(),
      actor_id: text(128).optional(),
      ...periodQuery,
      ...pageQuery,
    }),
    response: page(auditEntry),
  }),
};
