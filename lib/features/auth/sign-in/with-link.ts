import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import {
  linkSignIn,
  linkTokenFields,
  setupFields,
  type AccountLinkDetails,
} from "@/lib/contract/schemas/sign-in";
import { validate } from "@/lib/contract/validate";
import type { Database, Store } from "@/lib/platform/database/database";
import type { User } from "@/lib/platform/database/generated/client";
import { hashPassword, serializeByCaller } from "./passwords";
import { hashToken } from "@/lib/features/auth/tokens";
import { purposeFor } from "@/lib/features/auth/users/account-link";
import { auditUser, revokeSessionsAndLinks, lockUsersOf } from "@/lib/features/auth/users/store";
import { createFirstAdmin, hasAdmin } from "./first-admin";
import { startSession } from "./sessions";

type Credentials = Pick<User, "passwordHash" | "oidcIssuer" | "oidcSubject">;

const ACTIONS = { setup: "joined", invite: "joined", reset: "password_reset" };

export async function describeLink(db: Store, fields: unknown): Promise<AccountLinkDetails> {
  const user = await userOfLink(db, validate(linkTokenFields, fields).token);
  return {
    purpose: purposeFor(user),
    email: user?.email ?? null,
    role: user?.role ?? "admin",
    tenant: user?.tenant?.name ?? null,
  };
}

/** A setup link has no account yet, so its email address comes from the form. */
export async function checkLink(db: Store, fields: unknown) {
  const { token } = validate(linkTokenFields, fields);
  const user = await userOfLink(db, token);
  return { token, user, email: user?.email ?? validate(setupFields, fields).email };
}

export async function signInWithLink(db: Database, fields: unknown, address?: string): Promise<string> {
  const link = await checkLink(db, fields);
  const { password } = validate(linkSignIn, fields);
  const passwordHash = await serializeByCaller(`links:${link.user?.tenantId}`, () =>
    hashPassword(db, { id: link.user?.id, email: link.email }, password),
  );
  return redeemLink(db, link, { passwordHash, oidcIssuer: null, oidcSubject: null }, address);
}

/** Consumes the link, replaces the account's credentials, and returns a session token. */
export function redeemLink(
  db: Database,
  link: Awaited<ReturnType<typeof checkLink>>,
  credentials: Credentials,
  address?: string,
) {
  return db.transaction(async (transaction) => {
    await lockUsersOf(transaction, link.user?.tenantId ?? null);
    const before = await userOfLink(transaction, link.token);
    const user = before
      ? await transaction.prisma.user.update({ where: { id: before.id }, data: credentials })
      : await createFirstAdmin(transaction, link.email, credentials);
    await revokeSessionsAndLinks(transaction, user.id);
    const actor = {
      type: "user",
      id: publicId("usr", user.id),
      name: user.email,
      isOperator: user.tenantId === null,
    } as const;
    await auditUser(transaction, actor, ACTIONS[purposeFor(before)], user);
    return startSession(transaction, user, address);
  });
}

/** Null for a setup link. */
async function userOfLink(store: Store, token: string) {
  const link = await store.prisma.accountLink.findUnique({
    where: { hash: hashToken(token), expiresAt: { gt: new Date() } },
    include: { user: { include: { tenant: true } } },
  });
  if (link?.user || (link?.userId === null && !(await hasAdmin(store)))) return link.user;
  throw new HookhaulError(
    "not_found",
    "This link has expired, was already used, or was replaced. Request a new link.",
  );
}
