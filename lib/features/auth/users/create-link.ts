import { forbidden } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { issueAccountLink, purposeFor } from "./account-link";
import { emailInvitation } from "./email-invitation";
import { auditUser, lockManagedUser } from "./store";

export const createUserLink = idempotentService(
  operations.users.createLink,
  async ({ id, send_email }, { actor, baseUrl }, context, save) => {
    const { user, link } = await context.db.transaction(async (transaction) => {
      // Otherwise an unattended browser would be enough to change a password.
      if (id === actor.id)
        throw forbidden("You cannot create a reset link for your own account. Change your password instead.");
      const user = await lockManagedUser(transaction, actor, id);
      await auditUser(transaction, actor, "link_created", user, { purpose: purposeFor(user) });
      const link = await issueAccountLink(transaction, user, actor.id, baseUrl);
      return { user, link: await save(transaction, link) };
    });
    return send_email && purposeFor(user) === "invite" ? emailInvitation(context, user, link) : link;
  },
);
