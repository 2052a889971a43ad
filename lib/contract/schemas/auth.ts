import { z } from "zod";
import { HOUR_S } from "@/lib/contract/durations";
import { LIMITS } from "@/lib/contract/limits";
import { ACTOR_TYPES, PERMISSIONS, ROLES, type Permission } from "@/lib/contract/permissions";
import { portalPage } from "@/lib/contract/portal-path";
import { flag, id, readOnly, tenantId, text, time } from "./primitives";

export const identity = z
  .object({
    type: z.enum(ACTOR_TYPES),
    id: z.string().describe("As in the audit log."),
    name: z.string().describe("For a user, the email address."),
    role: z.enum(ROLES).nullable().describe("`null` for a key."),
    tenant: z.object({ id: tenantId, name: z.string() }).nullable(),
    permissions: z.array(z.enum(Object.keys(PERMISSIONS) as Permission[])),
    expires_in_s: z.int().nullable().describe("The seconds until a portal link expires. Otherwise `null`."),
  })
  .meta({ id: "Identity" });

export const newPortalLink = z.strictObject({
  role: z
    .enum(["member", "viewer"])
    .optional()
    .describe("Defaults to `member`. A link created by a support user can only read and replay."),
  expires_in_s: z
    .int()
    .min(1)
    .max(30 * 24 * HOUR_S)
    .default(HOUR_S),
  user: z
    .strictObject({
      id: text(255).min(1).meta({ example: "user_42" }),
      name: text(255).nullish().meta({ example: "Ana Ruiz" }),
    })
    .nullish()
    .describe("The user of your product who opens the link. The audit log shows this user."),
  path: text(2000)
    .refine(portalPage, "Give a page of the portal, such as /endpoints or /deliveries?status=pending.")
    .nullish()
    .meta({ example: "/endpoints" })
    .describe("The page to open, with or without `/portal` in front. Defaults to the overview."),
});

export const link = z
  .object({
    url: z.string().describe("Returned only once. The URL fragment contains the token."),
    expires_at: time,
  })
  .meta({ id: "Link" });

export const userLink = z
  .object({
    ...link.shape,
    email_status: z
      .enum(["sent", "not_sent", "rate_limited", "failed"])
      .describe("Whether the link was emailed. Unless this is `sent`, send the link to the user yourself."),
  })
  .meta({ id: "UserLink" });

export type UserLink = z.output<typeof userLink>;

export const sendEmail = z
  .boolean()
  .default(true)
  .describe("`false` does not email the invitation, even if email is configured.");

export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254, { abort: true })
  .regex(z.regexes.html5Email, "Give an address such as ana@example.com.")
  .meta({ example: "ana@example.com" });

export const password = text(1024).min(1, "Enter your password.");
export const newPassword = text(1024).min(LIMITS.minPasswordLength).meta({ example: "a long new password" });

const role = z.enum(ROLES);

export const user = z
  .object({
    id: id("usr"),
    email,
    role,
    tenant: tenantId.nullable(),
    status: z.enum(["invited", "active"]),
    invitation_expires_at: time
      .nullable()
      .describe("`null` once the invitation was accepted, was revoked or has expired."),
    signed_in_at: time.nullable(),
    created_at: time,
  })
  .meta({ id: "User" });

export const invitation = z.strictObject({
  email,
  role,
  tenant: tenantId.nullish().describe("Required from an admin, except for the roles `admin` and `support`."),
  send_email: sendEmail,
});

export const userPatch = z.strictObject({
  role: role.optional(),
  id: readOnly,
  email: readOnly,
  tenant: readOnly,
  status: readOnly,
  invitation_expires_at: readOnly,
  signed_in_at: readOnly,
  created_at: readOnly,
});

/** For lists of keys and users. */
export const tenantOrAdminQuery = {
  tenant: tenantId.optional(),
  admins: flag
    .optional()
    .describe("`true` lists only those without a tenant, and `false` only those with a tenant."),
};
