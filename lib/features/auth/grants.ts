import { forbidden } from "@/lib/contract/errors";
import { idPattern, uuidOf } from "@/lib/contract/ids";
import {
  hasPermission,
  permissionsOf,
  ROLE_SCOPES,
  type Role,
  type Principal,
} from "@/lib/contract/permissions";
import { sql, type Store } from "@/lib/platform/database/database";
import type { Actor } from "./actor";

/** An actor cannot grant more access than it has. */
export function checkCanGrantRole(
  actor: Actor,
  granted: Pick<Principal, "type" | "tenant"> & { role: Role },
): void {
  const scopes = ROLE_SCOPES[granted.role];
  const missing =
    scopes.find((scope) => !actor.scopes.includes(scope)) ??
    permissionsOf({ ...granted, scopes }).find((permission) => !hasPermission(actor, permission));
  if (!missing) return;
  throw forbidden(
    `The role "${granted.role}" includes "${missing}", which you do not have. Ask a user who has all of that role's permissions.`,
  );
}

/**
 * Blocks the actor's removal or demotion until the transaction ends, so that either also revokes the link being
 * created.
 */
export async function lockActor(transaction: Store, { type, id, role }: Actor): Promise<void> {
  if (type === "api_key" && !idPattern("key").test(id)) return;
  const rows = await transaction.query(
    type === "user"
      ? sql`SELECT 1 FROM users WHERE id = ${uuidOf(id)}::uuid AND role::text = ${role} FOR SHARE`
      : type === "portal_link"
        ? sql`SELECT 1 FROM portal_links WHERE id = ${uuidOf(id)}::uuid FOR SHARE`
        : sql`SELECT 1 FROM api_keys WHERE id = ${uuidOf(id)}::uuid FOR SHARE`,
  );
  if (rows.length === 0) throw forbidden("Your access has just changed. Try again.");
}

/** Call after changing the key or user: that change waits for transactions that called `lockActor`. */
export async function revokeLinksOf({ prisma }: Store, madeBy: string): Promise<void> {
  await prisma.portalLink.deleteMany({ where: { madeBy } });
  await prisma.accountLink.deleteMany({ where: { madeBy } });
}
