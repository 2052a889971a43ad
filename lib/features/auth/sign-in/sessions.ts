import { unauthenticated } from "@/lib/contract/errors";
import { sql, type Store } from "@/lib/platform/database/database";
import type { User } from "@/lib/platform/database/generated/client";
import { hashToken, newToken } from "@/lib/features/auth/tokens";

export const SESSION_S = 14 * 24 * 3600;
const MAX_KNOWN_ADDRESSES = 20;

/** Returns the session token. Throws if the credentials changed after they were verified. */
export async function startSession(
  transaction: Store,
  { id, passwordHash, oidcSubject, signInAddresses }: User,
  address?: string,
): Promise<string> {
  const known = address ? [...new Set([address, ...signInAddresses])] : signInAddresses;
  const { count } = await transaction.prisma.user.updateMany({
    where: { id, passwordHash, oidcSubject },
    data: { signedInAt: new Date(), signInAddresses: known.slice(0, MAX_KNOWN_ADDRESSES) },
  });
  if (count === 0) throw unauthenticated("This account has just changed. Sign in again.");
  const token = newToken("session");
  const expiresAt = new Date(Date.now() + SESSION_S * 1000);
  await transaction.prisma.session.createMany({ data: { hash: hashToken(token), userId: id, expiresAt } });
  return token;
}

/** Blocks sign-out until the transaction ends, and returns the session's expiry time. */
export async function lockSession(transaction: Store, hash: Uint8Array): Promise<number> {
  const [session] = await transaction.query<{ expires_at: Date }>(
    sql`SELECT expires_at FROM sessions WHERE hash = ${Buffer.from(hash)} FOR KEY SHARE`,
  );
  if (!session) throw unauthenticated("Your session has ended. Sign in again.");
  return session.expires_at.getTime();
}

/** Also revokes the portal links created in the session, by cascade. */
export async function endSession({ prisma }: Store, token: string): Promise<void> {
  await prisma.session.deleteMany({ where: { hash: hashToken(token) } });
}
