import { HookhaulError } from "@/lib/contract/errors";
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

/** Nobody grants more than they hold. */
export function checkCanGrantRole(
  actor: Actor,
  granted: Pick<Principal, "type" | "tenant"> & { role: Role },
): void {
  const scopes = ROLE_SCOPES[granted.role];
  const lacking =
    scopes.find((scope) => !actor.scopes.includes(scope)) ??
    permissionsOf({ ...granted, scopes }).find((permission) => !hasPermission(actor, permission));
  if (!lacking) return;
  throw new HookhaulError(
    "forbidden",
    `The role "${granted.role}" includes "${lacking}", which you lack. Ask somebody who holds all of that role.`,
  );
}

/** Keeps the actor from being removed or demoted until the transaction ends, so that no link of theirs outlives that. */
export async function lockActor(transaction: Store, { type, id, role }: Actor): Promise<void> {
  if (type === "api_key" && !idPattern("key").test(id)) return;
  const rows = await transaction.query(
    type === "user"
      ? sql`SELECT 1 FROM users WHERE id = ${uuidOf(id)}::uuid AND role::text = ${role} FOR SHARE`
      : sql`SELECT 1 FROM api_keys WHERE id = ${uuidOf(id)}::uuid FOR SHARE`,
  );
  if (rows.length === 0) throw new HookhaulError("forbidden", "Your access has just changed. Try again.");
}

/** Call it after the change to the key or user, which waits for whatever `pinActor` protects. */
export async function revokeLinksOf({ prisma }: Store, madeBy: string): Promise<void> {
  await prisma.portalLink.deleteMany({ where: { madeBy } });
  await prisma.accountLink.deleteMany({ where: { madeBy } });
}
