import { operations } from "@/lib/contract/operations";
import { revokeLinksOf } from "@/lib/services/access/grants";
import { service } from "@/lib/services/service";
import { auditUser, checkNotLast, lockManagedUser } from "./record";

export const deleteUser = service(operations.users.delete, ({ id, force }, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const user = await lockManagedUser(transaction, actor, id);
    const mayForce = !actor.tenant && user.role === "owner";
    if (!(mayForce && force)) await checkNotLast(transaction, user, mayForce ? ", or add force=true" : "");
    await transaction.prisma.user.deleteMany({ where: { id: user.id } });
    await revokeLinksOf(transaction, id);
    await auditUser(transaction, actor, "removed", user);
  }),
);
