import { forbidden, limitReached, invalidField } from "@/lib/contract/errors";
import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { isAdminRole } from "@/lib/contract/permissions";
import { checkCanGrantRole, lockActor } from "@/lib/features/auth/grants";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { lockTenant } from "@/lib/features/tenants/store";
import { issueAccountLink } from "./account-link";
import { emailInvitation } from "./email-invitation";
import { auditUser, lockUsersOf, presentUser } from "./store";

export const inviteUser = idempotentService(
  operations.users.invite,
  async (input, { actor, baseUrl }, context, save) => {
    const { user, invited } = await context.db.transaction(async (transaction) => {
      const users = transaction.prisma.user;
      const { email, role } = input;
      if (isAdminRole(role) && actor.tenant) {
        throw forbidden(`Only an admin can grant the role "${role}". Choose a tenant role.`);
      }
      if (isAdminRole(role) && input.tenant) {
        throw invalidField(
          "tenant",
          `The role "${role}" has access to every tenant. Remove the tenant field.`,
        );
      }
      const tenant = isAdminRole(role)
        ? null
        : await resolveTenant(transaction, actor, input.tenant ?? undefined);
      const tenantId = tenant?.id ?? null;
      checkCanGrantRole(actor, { type: "user", role, tenant });
      await (tenant ? lockTenant(transaction, tenant) : lockUsersOf(transaction, null));
      await lockActor(transaction, actor);

      if (await users.count({ where: { tenantId, email } })) {
        throw invalidField(
          "email",
          "A user with this email address already exists. Create a new link for that user instead.",
          "conflict",
        );
      }
      if ((await users.count({ where: { tenantId } })) >= LIMITS.usersPerTenant) {
        throw limitReached(
          `The limit of ${LIMITS.usersPerTenant} users has been reached. Remove a user first.`,
        );
      }
      const user = await users.create({ data: { id: newUuid(), tenantId, email, role } });
      await auditUser(transaction, actor, "invited", user);
      const link = await issueAccountLink(transaction, user, actor.id, baseUrl);
      const links = [{ expiresAt: new Date(link.expires_at) }];
      return { user, invited: await save(transaction, { ...presentUser({ ...user, tenant, links }), link }) };
    });
    if (!input.send_email) return invited;
    return { ...invited, link: await emailInvitation(context, user, invited.link) };
  },
);
