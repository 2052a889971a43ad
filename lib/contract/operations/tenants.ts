import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { link, newPortalLink } from "@/lib/contract/schemas/auth";
import { page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { tenant, tenantPatch, tenantPut } from "@/lib/contract/schemas/tenant";

const one = { path: "/v1/tenants/{id}", params: z.object({ id: tenantId }) };

export const tenants = {
  put: operation({
    ...one,
    method: "PUT",
    summary: "Create or update a tenant",
    description: "Only an admin can create one. Fields that are left out stay as they are.",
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
    status: 200,
    response: page(tenant),
  }),
  get: operation({
    ...one,
    method: "GET",
    summary: "Get a tenant",
    permission: "read",
    status: 200,
    response: tenant,
  }),
  update: operation({
    ...one,
    method: "PATCH",
    summary: "Edit a tenant",
    permission: "manage_tenant",
    body: tenantPatch,
    status: 200,
    response: tenant,
  }),
  delete: operation({
    ...one,
    method: "DELETE",
    summary: "Delete a tenant",
    description:
      "Its keys and deliveries stop at once, and its history is erased in the background. The id can be used again, and inherits nothing.",
    permission: "administer",
    status: 204,
  }),
  createPortalLink: operation({
    method: "POST",
    path: "/v1/tenants/{id}/portal-links",
    summary: "Create a portal link",
    description:
      "Opens the tenant's portal with no account, also in an iframe. It stops working when it expires, when the key that made it is revoked, or when the user who made it signs out.",
    permission: "open_portal",
    params: one.params,
    body: newPortalLink,
    status: 201,
    response: link,
  }),
};
