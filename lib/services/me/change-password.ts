import { HookhaulError, invalidField } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { hashPassword, inTurnOf, withPassword } from "@/lib/services/access/passwords";
import { service } from "@/lib/services/service";
import { auditUser, endAccess } from "@/lib/services/users/record";

export const changePassword = service(
  operations.me.changePassword,
  async (input, { actor }, { db, guesses }) => {
    if (actor.type !== "user")
      throw new HookhaulError("forbidden", "Only a user has a password. Sign in first.");
    const accounts = await db.prisma.user.findMany({
      where: { id: uuidOf(actor.id), passwordHash: { not: null } },
    });
    if (accounts.length === 0) {
      throw new HookhaulError("conflict", "You use single sign-on, so change your password at its provider.");
    }
    const wrong = invalidField("current_password", "This is not your password. Type it again.");
    const [user] = await guesses.guess(actor.id, actor.id, () =>
      withPassword(accounts, input.current_password),
    );
    if (!user) throw wrong;

    const passwordHash = await inTurnOf(actor.id, () => hashPassword(db, user, input.new_password));
    await db.transaction(async (transaction) => {
      const where = { id: user.id, passwordHash: user.passwordHash };
      const { count } = await transaction.prisma.user.updateMany({ where, data: { passwordHash } });
      if (count === 0) throw wrong;
      await endAccess(transaction, user.id);
      await auditUser(transaction, actor, "password_changed", user, {});
    });
  },
);
