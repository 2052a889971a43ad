import { z } from "zod";
import { SCOPES } from "@/lib/contract/permissions";
import { id, tenantId, text, time } from "./primitives";

const scopes = z.array(z.enum(SCOPES)).min(1).max(SCOPES.length);

export const newApiKey = z.strictObject({
  name: text(255).min(1),
  tenant: tenantId
    .nullish()
    .describe("Required from an admin, except for a pull key. `null` creates an admin key."),
  scopes,
  endpoint_id: id("ep")
    .nullish()
    .describe("Required with the scope `pull`: the one endpoint that the key can pull from."),
});

export const apiKey = z
  .object({
    id: id("key"),
    name: z.string(),
    tenant: tenantId.nullable(),
    scopes,
    endpoint_id: id("ep").nullable().describe("`null` unless the key has the scope `pull`."),
    hint: z.string().describe("The key's last four characters."),
    created_at: time,
  })
  .meta({ id: "ApiKey" });
