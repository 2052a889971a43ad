import { conflict, unauthenticated } from "@/lib/contract/errors";
import type { Database } from "@/lib/platform/database/database";
import { startSession } from "./sessions";
import { checkLink, redeemLink } from "./with-link";

/**
 * Only a setup, invitation or reset link connects an identity to an account, because a provider may let users claim
 * any email address.
 */
export async function signInWithOidc(
  db: Database,
  identity: { oidcIssuer: string; oidcSubject: string },
  linkFields: object | undefined,
): Promise<string> {
  const linkedUser = await db.prisma.user.findFirst({ where: identity });
  if (!linkFields) {
    if (!linkedUser)
      throw unauthenticated(
        "No account is connected to this identity. Ask an admin for an invitation or reset link.",
      );
    return db.transaction((transaction) => startSession(transaction, linkedUser));
  }
  const link = await checkLink(db, linkFields);
  if (linkedUser && linkedUser.id !== link.user?.id)
    throw conflict(
      "This identity is connected to another account. Sign in to that account, or use another identity.",
    );
  return redeemLink(db, link, { ...identity, passwordHash: null });
}
