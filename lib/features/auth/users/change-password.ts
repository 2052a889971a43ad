import { conflict, forbidden, invalidField } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import {
  hashPassword,
  serializeByCaller,
  accountsMatchingPassword,
} from "@/lib/features/auth/sign-in/passwords";
import { service } from "@/lib/features/common/service";
import { auditUser, revokeSessionsAndLinks } from "./store";

export const changePassword = service(
  operations.me.changePassword,
  async (input, { actor }, { db, passwordThrottle }) => {
    if (actor.type !== "user")
      throw forbidden("API keys and portal links have no password. Sign in as a user.");
    const accounts = await db.prisma.user.findMany({
      where: { id: uuidOf(actor.id), passwordHash: { not: null } },
    });
    if (accounts.length === 0) {
      throw conflict("This account uses single sign-on. Change the password at your identity provider.");
    }
    const wrongPassword = invalidField(
      "current_password",
      "The current password is incorrect. Enter it again.",
    );
    const [user] = await passwordThrottle.attempt(actor.id, actor.id, () =>
      accountsMatchingPassword(accounts, input.current_password),
    );
    if (!user) throw wrongPassword;

    const passwordHash = await serializeByCaller(actor.id, () => hashPassword(db, user, input.new_password));
    await db.transaction(async (transaction) => {
      const where = { id: user.id, passwordHash: user.passwordHash };
      const { count } = await transaction.prisma.user.updateMany({ where, data: { passwordHash } });
      if (count === 0) throw wrongPassword;
      await revokeSessionsAndLinks(transaction, user.id);
      await auditUser(transaction, actor, "password_changed", user, {});
    });
  },
);
