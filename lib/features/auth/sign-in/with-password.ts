import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { passwordSignIn, type AccountChoice } from "@/lib/contract/schemas/sign-in";
import { validate } from "@/lib/contract/validate";
import { accountsMatchingPassword } from "./passwords";
import type { Context } from "@/lib/features/common/service";
import { startSession } from "./sessions";

/** A session's token, or the accounts to choose from when the password opens several. */
export async function signInWithPassword(
  { db, passwordThrottle: guesses }: Context,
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
    return guesses.guessAtEach(
      address,
      users.filter(({ id }) => !account || account === publicId("usr", id)),
      (tried) => accountsMatchingPassword(tried, password),
    );
  };
  const opened = await guesses.guess(address, email, tryPassword, hasSignedIn);
  if (opened.length > 1) {
    return opened.map(({ id, role, tenant }) => ({
      id: publicId("usr", id),
      role,
      tenant: tenant?.name ?? null,
    }));
  }
  const [user] = opened;
  if (!user)
    throw new HookhaulError("unauthenticated", "The email address or the password is wrong. Try again.");
  return db.transaction((transaction) => startSession(transaction, user, address));
}
