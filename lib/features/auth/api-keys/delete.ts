import { forbidden, notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { authorize } from "@/lib/features/auth/actor";
import { revokeLinksOf } from "@/lib/features/auth/grants";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";

export const deleteApiKey = service(operations.apiKeys.delete, async ({ id }, { actor }, context) => {
  await context.db.transaction(async (transaction) => {
    const where = { id: uuidOf(id), tenantId: actor.tenant?.id };
    const key = await transaction.prisma.apiKey.findUnique({ where });
    if (key && !key.endpointId) authorize(actor, "manage_keys");
    if (actor.tenant && actor.id !== id && key?.scopes.includes("publish")) {
      throw forbidden('Only an admin can revoke a key with the "publish" scope. Ask an admin.');
    }
    const { count } = await transaction.prisma.apiKey.deleteMany({ where });
    if (!key || count === 0) throw notFound("API key", id);
    await revokeLinksOf(transaction, id);
    const { tenantId, name } = key;
    await audit(transaction, actor, { action: "api_key.deleted", tenantId, targetId: id, detail: { name } });
  });
  context.authenticator.clearCache();
});
