import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { ADMIN_ROLES, isAdminRole, TENANT_ROLES } from "@/lib/contract/permissions";
import { checkCanGrantRole, revokeLinksOf } from "@/lib/features/auth/grants";
import { service } from "@/lib/features/common/service";
import { auditUser, checkNotLastOwnerOrAdmin, lockManagedUser, presentUser } from "./store";

export const updateUser = service(operations.users.update, (input, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const { prisma } = transaction;
    const user = await lockManagedUser(transaction, actor, input.id);
    const { role = user.role } = input;
    if (role === user.role) return presentUser(user);
    if (isAdminRole(role) !== isAdminRole(user.role)) {
      const roles = user.tenant ? TENANT_ROLES : ADMIN_ROLES;
      throw invalidField("role", `This user cannot have that role. Use one of "${roles.join('", "')}".`);
    }
    checkCanGrantRole(actor, { type: "user", role, tenant: user.tenant });
    await checkNotLastOwnerOrAdmin(transaction, user);

    await prisma.user.updateMany({ where: { id: user.id }, data: { role } });
    await revokeLinksOf(transaction, input.id);
    // The creator of a support user's link may have less access than an admin.
    if (role === "admin")
      await prisma.accountLink.deleteMany({ where: { userId: user.id, NOT: { madeBy: actor.id } } });
    await auditUser(
      transaction,
      actor,
      "role_changed",
      user,
      { role: { from: user.role, to: role } },
      { before: { role: user.role }, after: { role } },
    );
    const links = await prisma.accountLink.findMany({ where: { userId: user.id } });
    return presentUser({ ...user, role, links });
  }),
);
