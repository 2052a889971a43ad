import { conflict, notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import { sql, type Store } from "@/lib/platform/database/database";
import type { Prisma, User } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { checkCanGrantRole, lockActor, revokeLinksOf } from "@/lib/features/auth/grants";
import { audit, type AuditActor } from "@/lib/features/audit/write";

/** Users who have accepted their invitation. */
export const JOINED = {
  OR: [{ passwordHash: { not: null } }, { oidcSubject: { not: null } }],
} satisfies Prisma.UserWhereInput;

export const hasJoined = (user: User) => user.passwordHash !== null || user.oidcSubject !== null;

/** Serializes changes to a tenant's users or, with null, to the admins. */
export async function lockUsersOf(transaction: Store, tenantId: number | null): Promise<void> {
  await transaction.query(
    tenantId === null
      ? sql`SELECT id FROM installation FOR NO KEY UPDATE`
      : sql`SELECT id FROM tenants WHERE id = ${tenantId}::int FOR NO KEY UPDATE`,
  );
}

/** Throws unless the actor has every permission that the user has. */
export async function lockManagedUser(transaction: Store, actor: Actor, id: string) {
  const find = async () => {
    const where = { id: uuidOf(id), tenantId: actor.tenant?.id };
    const user = await transaction.prisma.user.findUnique({ where, include: { tenant: true } });
    if (!user) throw notFound("user", id);
    return user;
  };
  await lockUsersOf(transaction, (await find()).tenantId);
  await lockActor(transaction, actor);
  const user = await find();
  checkCanGrantRole(actor, { ...user, type: "user" });
  return user;
}

export async function checkNotLastOwnerOrAdmin(
  { prisma }: Store,
  user: User,
  alternative = "",
): Promise<void> {
  const { id, tenantId, role, email } = user;
  if ((role !== "owner" && role !== "admin") || !hasJoined(user)) return;
  if (await prisma.user.count({ where: { tenantId, role, id: { not: id }, ...JOINED } })) return;
  throw conflict(`${email} is the last ${role}. First give that role to another active user${alternative}.`);
}

/** A password change must end all access that was obtained with the old password. */
export async function revokeSessionsAndLinks(transaction: Store, userId: string): Promise<void> {
  await transaction.prisma.session.deleteMany({ where: { userId } });
  await transaction.prisma.accountLink.deleteMany({ where: { userId } });
  await revokeLinksOf(transaction, publicId("usr", userId));
}

export function auditUser(
  transaction: Store,
  actor: AuditActor,
  action: string,
  { id, tenantId, email, role }: User,
  detail: Prisma.InputJsonObject = { role },
): Promise<void> {
  const targetId = publicId("usr", id);
  return audit(transaction, actor, {
    action: `user.${action}`,
    tenantId,
    targetId,
    detail: { email, ...detail },
  });
}

export function presentUser(user: User, tenant: { externalId: string | null } | null) {
  return {
    id: publicId("usr", user.id),
    email: user.email,
    role: user.role,
    tenant: tenant?.externalId ?? null,
    status: hasJoined(user) ? ("active" as const) : ("invited" as const),
    signed_in_at: user.signedInAt?.toISOString() ?? null,
    created_at: createdAt(user.id),
  };
}
