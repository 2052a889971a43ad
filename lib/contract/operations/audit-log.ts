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
  values: operation({
    method: "GET",
    path: "/v1/audit-log/values",
    summary: "List the values of an audit log filter",
    description: "Returns up to 100 distinct values of a field in the audit log, most recently used first.",
    permission: "read",
    query: z.strictObject({
      tenant: tenantId.optional(),
      field: z.enum(["action", "target_id", "actor_id"]),
      search: text(256).optional().describe("Part of a value or of its name. Case-insensitive."),
    }),
    response: z.object({
      data: z.array(
        z.object({
          value: z.string(),
          name: z
            .string()
            .describe("The actor's name, the target's email, name or URL, or the action in words."),
        }),
      ),
    }),
  }),
};
