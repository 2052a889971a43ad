import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { link, newPortalLink } from "@/lib/contract/schemas/auth";
import { page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { tenant, tenantPatch, tenantPut } from "@/lib/contract/schemas/tenant";

const byId = { path: "/v1/tenants/{id}", params: z.object({ id: tenantId }) };

export const tenants = {
  put: operation({
    ...byId,
    method: "PUT",
    summary: "Create or update a tenant",
    description: "Only an admin can create a tenant. Omitted fields are unchanged.",
    permission: "manage_tenant",
    body: tenantPut,
    status: 201,
    okWhen: "The tenant existed, and is updated",
    response: tenant,
  }),
  list: operation({
    method: "GET",
    path: "/v1/tenants",
    summary: "List tenants",
    permission: "read",
    query: z.strictObject(pageQuery),
    response: page(tenant),
  }),
  get: operation({
    ...byId,
    method: "GET",
    summary: "Get a tenant",
    permission: "read",
    response: tenant,
  }),
  update: operation({
    ...byId,
    method: "PATCH",
    summary: "Update a tenant",
    permission: "manage_tenant",
    body: tenantPatch,
    response: tenant,
  }),
  delete: operation({
    ...byId,
    method: "DELETE",
    summary: "Delete a tenant",
    description:
      "The tenant's API keys and deliveries stop immediately, and its history is erased in the background. The id can be reused for a new tenant, which inherits nothing.",
    permission: "administer",
  }),
  createPortalLink: operation({
    method: "POST",
    path: "/v1/tenants/{id}/portal-links",
    summary: "Create a portal link",
    description:
      "The link opens the tenant's portal without an account, and can be embedded in an iframe. The link stops working when it expires, when the API key that created it is revoked, or when the user who created it signs out.",
    permission: "open_portal",
    params: byId.params,
    body: newPortalLink,
    status: 201,
    response: link,
  }),
};
