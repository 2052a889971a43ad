import type { UserLink } from "@/lib/contract/schemas/auth";
import type { Store } from "@/lib/platform/database/database";
import type { User } from "@/lib/platform/database/generated/client";
import { hashToken, newToken } from "@/lib/features/auth/tokens";
import { hasJoined } from "./store";

/** Each key is also the path of the page that handles the link. */
const TTL_HOURS = { setup: 1, invite: 7 * 24, reset: 24 };

export const purposeFor = (user: User | null): keyof typeof TTL_HOURS =>
  user ? (hasJoined(user) ? "reset" : "invite") : "setup";

/** Replaces the user's previous links. With no user, the link creates the first admin. */
export async function issueAccountLink(store: Store, user: User | null, madeBy: string, baseUrl: string) {
  if (user) await store.prisma.accountLink.deleteMany({ where: { userId: user.id } });
  return addAccountLink(store, user, madeBy, baseUrl, TTL_HOURS[purposeFor(user)]);
}

export async function addAccountLink(
  { prisma }: Store,
  user: User | null,
  madeBy: string,
  baseUrl: string,
  ttlHours: number,
): Promise<UserLink> {
  const [purpose, token] = [purposeFor(user), newToken("accountLink")];
  const expiresAt = new Date(Date.now() + ttlHours * 3_600_000);
  await prisma.accountLink.createMany({
    data: { hash: hashToken(token), userId: user?.id, madeBy, expiresAt },
  });
  return {
    url: `${baseUrl}/${purpose}#token=${token}`,
    expires_at: expiresAt.toISOString(),
    email_status: "not_sent",
  };
}
