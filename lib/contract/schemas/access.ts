import { z } from "zod";
import { ACTOR_TYPES, PERMISSIONS, ROLES, type Permission } from "@/lib/contract/permissions";
import { tenantId, time } from "./primitives";

const HOUR_S = 3600;

export const identity = z
  .object({
    type: z.enum(ACTOR_TYPES),
    id: z.string().meta({ description: "As in the audit log." }),
    name: z.string().meta({ description: "For a user, the email address." }),
    role: z.enum(ROLES).nullable().meta({ description: "`null` for a key." }),
    tenant: z.object({ id: tenantId, name: z.string() }).nullable(),
    permissions: z.array(z.enum(Object.keys(PERMISSIONS) as Permission[])),
  })
  .meta({ id: "Identity" });

export const newPortalLink = z.strictObject({
  role: z.enum(["member", "viewer"]).optional().meta({
    description: "`member` unless given. A support user's link reads and replays, as they do.",
  }),
  expires_in_s: z
    .int()
    .min(1)
    .max(30 * 24 * HOUR_S)
    .default(HOUR_S),
});

export const link = z
  .object({
    url: z.string().meta({ description: "Shown only here. Its fragment holds the token." }),
    expires_at: time,
  })
  .meta({ id: "Link" });
