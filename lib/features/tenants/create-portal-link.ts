import { newUuid, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { checkCanGrantRole, lockActor } from "@/lib/features/auth/grants";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { hashToken, newToken } from "@/lib/features/auth/tokens";
import { audit } from "@/lib/features/audit/write";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { lockSession } from "@/lib/features/auth/sign-in/sessions";
import { lockTenant } from "./store";
import { tenantTransaction } from "./transaction";

export const createPortalLink = idempotentService(
  operations.tenants.createPortalLink,
  (input, { actor, baseUrl }, { db }, saveResult) =>
    tenantTransaction(db, input.id, async (transaction) => {
      const tenant = await lockTenant(transaction, await resolveTenant(transaction, actor, input.id));
      const role = input.role ?? (actor.role === "support" ? "support" : "member");
      checkCanGrantRole(actor, { type: "portal_link", role, tenant });
      await lockActor(transaction, actor);
      const { sessionHash } = actor;
      const sessionEndsAt = sessionHash ? await lockSession(transaction, sessionHash) : Infinity;

      const [id, token] = [newUuid(), newToken("portalLink")];
      const expiresAt = new Date(Math.min(Date.now() + input.expires_in_s * 1000, sessionEndsAt));
      const name = actor.type === "user" ? `Portal link of ${actor.name}` : "Portal link";
      await transaction.prisma.portalLink.createMany({
        data: {
          id,
          hash: hashToken(token),
          tenantId: tenant.id,
          role,
          name,
          madeBy: actor.id,
          sessionHash,
          expiresAt,
        },
      });
      const expires_at = expiresAt.toISOString();
      await audit(transaction, actor, {
        action: "portal_link.created",
        tenantId: tenant.id,
        targetId: publicId("lnk", id),
        detail: { role, expires_at },
      });
      return saveResult(transaction, { url: `${baseUrl}/portal#token=${token}`, expires_at });
    }),
);
