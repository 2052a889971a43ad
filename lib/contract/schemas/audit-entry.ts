import { z } from "zod";
import { id, tenantId, time } from "./primitives";

export const auditEntry = z
  .object({
    id: id("aud"),
    tenant: tenantId.nullable(),
    actor: z
      .object({ type: z.string(), id: z.string(), name: z.string() })
      .describe(
        "A tenant sees the operator's keys and staff as one actor, with the type and id `operator` and the brand's name.",
      ),
    action: z.string().meta({ example: "endpoint.updated" }),
    target_id: z.string(),
    detail: z.record(z.string(), z.unknown()).describe("What changed. Never contains a secret."),
    created_at: time,
  })
  .meta({ id: "AuditEntry" });
