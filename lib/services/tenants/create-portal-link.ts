import { newUuid, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { checkHolds, pinActor } from "@/lib/services/access/grants";
import { resolveTenant } from "@/lib/services/access/tenant-scope";
import { hashToken, newToken } from "@/lib/services/access/tokens";
import { audit } from "@/lib/services/audit/record";
import { serviceOnce } from "@/lib/services/once";
import { lockSession } from "@/lib/services/sign-in/sessions";
import { lockTenant } from "./record";
import { tenantTransaction } from "./transaction";

export const createPortalLink = serviceOnce(
  operations.tenants.createPortalLink,
  (input, { actor, baseUrl }, { db }, keep) =>
    tenantTransaction(db, input.id, async (transaction) => {
      const tenant = await lockTenant(transaction, await resolveTenant(transaction, actor, input.id));
      const role = input.role ?? (actor.role === "support" ? "support" : "member");
      checkHolds(actor, { type: "portal_link", role, tenant });
      await pinActor(transaction, actor);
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
      return keep(transaction, { url: `${baseUrl}/portal#token=${token}`, expires_at });
    }),
);
