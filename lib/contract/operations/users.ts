import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import {
  tenantOrAdminQuery,
  invitation,
  sendEmail,
  user,
  userLink,
  userPatch,
} from "@/lib/contract/schemas/auth";
import { flag, id, page, pageQuery } from "@/lib/contract/schemas/primitives";

const byId = {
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
      "Emails the invitation if email is configured, and returns its `link`. The link works once and expires in 7 days. You cannot grant a role with more permissions than your own.",
    permission: "manage_members",
    body: invitation,
    status: 201,
    response: user.extend({ link: userLink }),
  }),
  list: operation({
    method: "GET",
    path: "/v1/users",
    summary: "List users",
    permission: "manage_members",
    query: z.strictObject({ ...tenantOrAdminQuery, ...pageQuery }),
    response: page(user),
  }),
  update: operation({
    ...byId,
    method: "PATCH",
    summary: "Change a user's role",
    description:
      "Applies from the user's next request, and revokes the links that the user created. The last owner or admin cannot be demoted.",
    body: userPatch,
    response: user,
  }),
  delete: operation({
    ...byId,
    method: "DELETE",
    summary: "Remove a user",
    description:
      "Immediately ends the user's sessions and revokes the links that the user created. API keys that the user created keep working.",
    query: z.strictObject({
      force: flag.optional().describe("Lets an admin remove a tenant's last owner."),
    }),
  }),
  createLink: operation({
    ...byId,
    method: "POST",
    path: "/v1/users/{id}/links",
    summary: "Create a password reset link",
    description:
      "Anyone who opens the link within 24 hours gains control of the account. For a user who has not joined yet, the link is a new invitation, which is emailed if email is configured. Previous links are revoked.",
    body: z.strictObject({ send_email: sendEmail }),
    status: 201,
    response: userLink,
  }),
};
