import { HookhaulError } from "@/lib/contract/errors";
import type { Store } from "@/lib/infra/database/database";
import type { User } from "@/lib/infra/database/generated/client";
import { hashToken, newToken } from "@/lib/services/access/tokens";

export const SESSION_S = 14 * 24 * 3600;

/** Gives the session's token, unless the credentials that were checked have been replaced since. */
export async function startSession(
  transaction: Store,
  { id, passwordHash, oidcSubject }: User,
): Promise<string> {
  const { count } = await transaction.prisma.user.updateMany({
    where: { id, passwordHash, oidcSubject },
    data: { signedInAt: new Date() },
  });
  if (count === 0)
    throw new HookhaulError("unauthenticated", "This account has just changed. Sign in again.");
  const token = newToken("session");
  const expiresAt = new Date(Date.now() + SESSION_S * 1000);
  await transaction.prisma.session.createMany({ data: { hash: hashToken(token), userId: id, expiresAt } });
  return token;
}

export async function endSession({ prisma }: Store, token: string): Promise<void> {
  await prisma.session.deleteMany({ where: { hash: hashToken(token) } });
}
