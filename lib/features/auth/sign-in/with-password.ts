import { unauthenticated } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { passwordSignIn, type AccountChoice } from "@/lib/contract/schemas/sign-in";
import { validate } from "@/lib/contract/validate";
import { accountsMatchingPassword } from "./passwords";
import type { Context } from "@/lib/features/common/service";
import { startSession } from "./sessions";

/** Returns a session token, or the accounts to choose from if the password matches several. */
export async function signInWithPassword(
  { db, passwordThrottle }: Context,
  fields: unknown,
  address: string,
): Promise<string | AccountChoice[]> {
  const { email, password, account } = validate(passwordSignIn, fields);
  const hasSignedIn = async () =>
    (await db.prisma.user.count({ where: { email, signInAddresses: { has: address } } })) > 0;
  const tryPassword = async () => {
    const users = await db.prisma.user.findMany({
      where: { email },
      include: { tenant: true },
      orderBy: { id: "asc" },
    });
    return passwordThrottle.attemptPerAccount(
      address,
      users.filter(({ id }) => !account || account === publicId("usr", id)),
      (tried) => accountsMatchingPassword(tried, password),
    );
  };
  const matches = await passwordThrottle.attempt(address, email, tryPassword, hasSignedIn);
  if (matches.length > 1) {
    return matches.map(({ id, role, tenant }) => ({
      id: publicId("usr", id),
      role,
      tenant: tenant?.name ?? null,
    }));
  }
  const [user] = matches;
  if (!user) throw unauthenticated("The email address or the password is wrong. Try again.");
  return db.transaction((transaction) => startSession(transaction, user, address));
}
