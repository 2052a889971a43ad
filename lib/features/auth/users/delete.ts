import { operations } from "@/lib/contract/operations";
import { revokeLinksOf } from "@/lib/features/auth/grants";
import { service } from "@/lib/features/common/service";
import { auditUser, checkNotLastOwnerOrAdmin, lockManagedUser } from "./store";

export const deleteUser = service(operations.users.delete, ({ id, force }, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const user = await lockManagedUser(transaction, actor, id);
    const mayForce = !actor.tenant && user.role === "owner";
    if (!(mayForce && force))
      await checkNotLastOwnerOrAdmin(transaction, user, mayForce ? ", or add force=true" : "");
    await transaction.prisma.user.deleteMany({ where: { id: user.id } });
    await revokeLinksOf(transaction, id);
    await auditUser(transaction, actor, "removed", user);
  }),
);
