import { newUuid } from "@/lib/contract/ids";
import type { Store } from "@/lib/platform/database/database";
import type { User } from "@/lib/platform/database/generated/client";
import type { Runtime } from "@/lib/platform/process/runtime";
import { operatorActor } from "@/lib/features/auth/actor";
import { hashPassword } from "./passwords";
import { issueAccountLink } from "@/lib/features/auth/users/account-link";
import { auditUser, JOINED, lockUsersOf } from "@/lib/features/auth/users/store";

export const hasAdmin = async ({ prisma }: Store) =>
  (await prisma.user.count({ where: { tenantId: null, role: "admin", ...JOINED } })) > 0;

/** The caller must hold `lockUsersOf(transaction, null)`. */
export async function createFirstAdmin(
  { prisma }: Store,
  email: string,
  credentials: Partial<Pick<User, "passwordHash" | "oidcIssuer" | "oidcSubject">>,
): Promise<User> {
  await prisma.accountLink.deleteMany({ where: { userId: null } });
  await prisma.user.deleteMany({ where: { tenantId: null, email } });
  return prisma.user.create({ data: { id: newUuid(), email, role: "admin", ...credentials } });
}

/** Does nothing once an admin exists, so that a restart does not undo a password change. */
export async function createAdminFromSettings({ db, settings: { firstAdmin } }: Runtime): Promise<void> {
  if (!firstAdmin || (await hasAdmin(db))) return;
  const passwordHash = await hashPassword(db, firstAdmin, firstAdmin.password);
  await db.transaction(async (transaction) => {
    await lockUsersOf(transaction, null);
    if (await hasAdmin(transaction)) return;
    const user = await createFirstAdmin(transaction, firstAdmin.email, { passwordHash });
    await auditUser(transaction, operatorActor("HOOKHAUL_ADMIN_EMAIL"), "joined", user);
  });
}

/** Undefined once there is an admin. */
export async function issueSetupLink(store: Store, baseUrl: string): Promise<string | undefined> {
  return (await hasAdmin(store)) ? undefined : (await issueAccountLink(store, null, "start", baseUrl)).url;
}
