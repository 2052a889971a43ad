import { z } from "zod";
import { id, tenantId, time } from "./primitives";

const changes = z
  .record(z.string(), z.object({ from: z.unknown(), to: z.unknown() }))
  .describe(
    "The old and new value of each field that changed, by its path, such as `config.timeout_ms`. Null means no value. Secrets are masked.",
  );

export type AuditChanges = z.output<typeof changes>;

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
    detail: z.record(z.string(), z.unknown()).describe("Depends on the action. Never contains a secret."),
    changes,
    created_at: time,
  })
  .meta({ id: "AuditEntry" });
