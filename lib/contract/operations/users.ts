import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { tenantOrAdminQuery, invitation, link, user, userPatch } from "@/lib/contract/schemas/auth";
import { flag, id, page, pageQuery } from "@/lib/contract/schemas/primitives";

const one = {
  path: "/v1/users/{id}",
  params: z.object({ id: id("usr") }),
  permission: "manage_members",
} as const;

export const users = {
  invite: operation({
    method: "POST",
    path: "/v1/users",
    summary: "Invite a user",
    description:
      "Pass `link` on yourself. It works once, for 7 days. Nobody can grant a role that holds more than they do.",
    permission: "manage_members",
    body: invitation,
    status: 201,
    response: user.extend({ link }),
  }),
  list: operation({
    method: "GET",
    path: "/v1/users",
    summary: "List users",
    permission: "manage_members",
    query: z.strictObject({ ...tenantOrAdminQuery, ...pageQuery }),
    status: 200,
    response: page(user),
  }),
  update: operation({
    ...one,
    method: "PATCH",
    summary: "Change a user's role",
    description:
      "It holds from their next request, and ends the links that they made. The last owner or admin keeps that role.",
    body: userPatch,
    status: 200,
    response: user,
  }),
  delete: operation({
    ...one,
    method: "DELETE",
    summary: "Remove a user",
    description: "Their sessions and the links that they made end at once. API keys that they made stay.",
    query: z.strictObject({
      force: flag.optional().meta({ description: "Lets an admin remove a tenant's last owner." }),
    }),
    status: 204,
  }),
  createLink: operation({
    ...one,
    method: "POST",
    path: "/v1/users/{id}/links",
    summary: "Create a password reset link",
    description:
      "Whoever opens it within 24 hours takes over the account. For a user who has not joined, it is a new invitation. Either ends the link before it.",
    status: 201,
    response: link,
  }),
};
