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
      "`key` is returned only in this response. You can grant only scopes that you have, except that `manage` can grant `pull`.",
    permission: "manage_keys",
    body: newApiKey,
    status: 201,
    response: apiKey.extend({ key: z.string() }),
  }),
  list: operation({
    method: "GET",
    path: "/v1/api-keys",
    summary: "List API keys",
    permission: "manage_keys",
    query: z.strictObject({ ...tenantOrAdminQuery, ...pageQuery }),
    response: page(apiKey),
  }),
  delete: operation({
    method: "DELETE",
    path: "/v1/api-keys/{id}",
    summary: "Revoke an API key",
    description:
      "The key stops working within a second. A key with the `publish` scope can be revoked only by an admin, or by itself.",
    permission: "manage_keys",
    params: z.object({ id: id("key") }),
  }),
};
