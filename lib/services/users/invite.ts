import { HookhaulError, invalidField } from "@/lib/contract/errors";
import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { isAdminRole } from "@/lib/contract/permissions";
import { checkHolds, pinActor } from "@/lib/services/access/grants";
import { resolveTenant } from "@/lib/services/access/tenant-scope";
import { serviceOnce } from "@/lib/services/once";
import { lockTenant } from "@/lib/services/tenants/record";
import { issueAccountLink } from "./account-link";
import { auditUser, lockUsersOf, presentUser } from "./record";

export const inviteUser = serviceOnce(operations.users.invite, (input, { actor, baseUrl }, { db }, keep) =>
  db.transaction(async (transaction) => {
    const users = transaction.prisma.user;
    const { email, role } = input;
    if (isAdminRole(role) && actor.tenant) {
      throw new HookhaulError("forbidden", `Only an admin can grant the role "${role}". Choose another.`);
    }
    if (isAdminRole(role) && input.tenant) {
      throw invalidField("tenant", `The role "${role}" reaches every tenant. Leave this out.`);
    }
    const tenant = isAdminRole(role)
      ? null
      : await resolveTenant(transaction, actor, input.tenant ?? undefined);
    const tenantId = tenant?.id ?? null;
    checkHolds(actor, { type: "user", role, tenant });
    await (tenant ? lockTenant(transaction, tenant) : lockUsersOf(transaction, null));
    await pinActor(transaction, actor);

    if (await users.count({ where: { tenantId, email } })) {
      throw invalidField("email", "This person is here already. Make them a new link instead.", "conflict");
    }
    if ((await users.count({ where: { tenantId } })) >= LIMITS.usersPerTenant) {
      throw new HookhaulError(
        "limit_reached",
        `There can be ${LIMITS.usersPerTenant} users. Remove one first.`,
      );
    }
    const user = await users.create({ data: { id: newUuid(), tenantId, email, role } });
    await auditUser(transaction, actor, "invited", user);
    const link = await issueAccountLink(transaction, user, actor.id, baseUrl);
    return keep(transaction, { ...presentUser(user, tenant), link });
  }),
);
