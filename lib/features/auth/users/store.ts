import { conflict, notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import { sql, type Store } from "@/lib/platform/database/database";
import type { Prisma, User } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { checkCanGrantRole, lockActor } from "@/lib/features/auth/grants";
import type { AuditedValues } from "@/lib/features/audit/changes";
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
    const user = await transaction.prisma.user.findUnique({ where, include: { tenant: true, links: true } });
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

/**
 * A password change ends the access that was obtained with the old password. The user's invitations are kept, since
 * other people are waiting to use them, and they are listed among the members.
 */
export async function revokeSessionsAndLinks({ prisma }: Store, userId: string): Promise<void> {
  const madeBy = publicId("usr", userId);
  await prisma.session.deleteMany({ where: { userId } });
  await prisma.portalLink.deleteMany({ where: { madeBy } });
  await prisma.accountLink.deleteMany({ where: { OR: [{ userId }, { madeBy, user: JOINED }] } });
}

export async function auditUser(
  transaction: Store,
  actor: AuditActor,
  action: string,
  { id, tenantId, email, role }: User,
  detail: Prisma.InputJsonObject = { role },
  values: { before?: AuditedValues; after?: AuditedValues } = {},
): Promise<void> {
  const targetId = publicId("usr", id);
  await audit(transaction, actor, {
    action: `user.${action}`,
    tenantId,
    targetId,
    detail: { email, ...detail },
    ...values,
  });
}

interface UserWithLinks extends User {
  tenant: { externalId: string | null } | null;
  links: { expiresAt: Date }[];
}

export function presentUser({ tenant, links, ...user }: UserWithLinks) {
  const invitation = hasJoined(user) ? undefined : links.find(({ expiresAt }) => expiresAt > new Date());
  return {
    id: publicId("usr", user.id),
    email: user.email,
    role: user.role,
    tenant: tenant?.externalId ?? null,
    status: hasJoined(user) ? ("active" as const) : ("invited" as const),
    invitation_expires_at: invitation?.expiresAt.toISOString() ?? null,
    signed_in_at: user.signedInAt?.toISOString() ?? null,
    created_at: createdAt(user.id),
  };
}
