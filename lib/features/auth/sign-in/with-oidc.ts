import { HookhaulError } from "@/lib/contract/errors";
import type { Database } from "@/lib/platform/database/database";
import { startSession } from "./sessions";
import { checkLink, redeemLink } from "./with-link";

/**
 * Signs in whoever the provider vouched for. Only a link binds an identity to an account, since anybody may be able to
 * claim an email address at a provider.
 */
export async function signInWithOidc(
  db: Database,
  identity: { oidcIssuer: string; oidcSubject: string },
  linkFields: object | undefined,
): Promise<string> {
  const bound = await db.prisma.user.findFirst({ where: identity });
  if (!linkFields) {
    if (!bound) throw new HookhaulError("unauthenticated", "No account has this identity.");
    return db.transaction((transaction) => startSession(transaction, bound));
  }
  const link = await checkLink(db, linkFields);
  if (bound && bound.id !== link.user?.id)
    throw new HookhaulError("conflict", "Another account has this identity.");
  return redeemLink(db, link, { ...identity, passwordHash: null });
}
