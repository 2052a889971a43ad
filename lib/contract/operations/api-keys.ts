import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { tenantOrAdminQuery } from "@/lib/contract/schemas/auth";
import { apiKey, newApiKey } from "@/lib/contract/schemas/api-key";
import { id, page, pageQuery } from "@/lib/contract/schemas/primitives";

export const apiKeys = {
  create: operation({
    method: "POST",
    path: "/v1/api-keys",
    summary: "Create an API key",
    description:
      "`key` is returned only in this response. You can grant only scopes that you have, except that `manage` can grant `pull`. A member or a portal link can create only a `pull` key, for a pull endpoint.",
    permission: "manage_pull_keys",
    body: newApiKey,
    status: 201,
    response: apiKey.extend({ key: z.string() }),
  }),
  list: operation({
    method: "GET",
    path: "/v1/api-keys",
    summary: "List API keys",
    description: "A member or a portal link must set `endpoint_id`.",
    permission: "manage_pull_keys",
    query: z.strictObject({
      ...tenantOrAdminQuery,
      endpoint_id: id("ep").optional().describe("Lists only this endpoint's `pull` keys."),
      ...pageQuery,
    }),
    response: page(apiKey),
  }),
  delete: operation({
    method: "DELETE",
    path: "/v1/api-keys/{id}",
    summary: "Revoke an API key",
    description:
      "The key stops working within a second. A key with the `publish` scope can be revoked only by an admin, or by itself. A member or a portal link can revoke only `pull` keys.",
    permission: "manage_pull_keys",
    params: z.object({ id: id("key") }),
  }),
};
