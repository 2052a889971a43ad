import { z } from "zod";
import { SCOPES } from "@/lib/contract/permissions";
import { id, tenantId, text, time } from "./primitives";

const scopes = z.array(z.enum(SCOPES)).min(1).max(SCOPES.length);

export const newApiKey = z.strictObject({
  name: text(255).min(1),
  tenant: tenantId.nullish().meta({ description: "Required from an admin. `null` makes an admin key." }),
  scopes,
});

export const apiKey = z
  .object({
    id: id("key"),
    name: z.string(),
    tenant: tenantId.nullable(),
    scopes,
    hint: z.string().meta({ description: "The key's last four characters." }),
    created_at: time,
  })
  .meta({ id: "ApiKey" });
