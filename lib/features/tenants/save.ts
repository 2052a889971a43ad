import { HookhaulError } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import type { TenantLimits, TenantPatch } from "@/lib/contract/schemas/tenant";
import type { Store } from "@/lib/platform/database/database";
import type { Tenant } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { resolveTenant, requestedTenant } from "@/lib/features/auth/tenant-scope";
import { audit } from "@/lib/features/audit/write";
import { changesBetween, patchOverrides } from "@/lib/features/common/merge-patch";
import { service, type Context } from "@/lib/features/common/service";
import { limitsOf } from "./limits";
import { lockTenant, presentTenant, invalidateRoutes, touchAllLanes } from "./store";
import { tenantTransaction } from "./transaction";

export const putTenant = service(operations.tenants.put, (input, { actor }, context) =>
  save(input, actor, context, actor.tenant ? undefined : input.name),
);

export const updateTenant = service(operations.tenants.update, (input, { actor }, context) =>
  save(input, actor, context),
);

/** Given `nameIfNew`, creates the tenant unless it exists. */
async function save(input: TenantPatch & { id: string }, actor: Actor, context: Context, nameIfNew?: string) {
  const named = requestedTenant(actor, input.id);
  const { response, lanes, changes } = await tenantTransaction(context.db, named, async (transaction) => {
    const created = nameIfNew !== undefined && (await createIfMissing(transaction, input.id, nameIfNew));
    const before = await lockTenant(transaction, await resolveTenant(transaction, actor, input.id));
    const data = patched(before, input);
    const after = presentTenant({ ...before, ...data });
    const changes = changesBetween(presentTenant(before), after);
    const affectsSending = "status" in changes || "tier" in changes || "pool" in changes;
    if (actor.tenant && (changes.limits || affectsSending)) {
      throw new HookhaulError(
        "forbidden",
        "Only an admin can change limits, status, tier or pool. Leave them out.",
      );
    }
    await transaction.prisma.tenant.updateMany({ where: { id: before.id }, data });
    if (created || Object.keys(changes).length > 0) {
      await audit(transaction, actor, {
        action: created ? "tenant.created" : "tenant.updated",
        tenantId: before.id,
        targetId: input.id,
        detail: created ? { name: after.name, ...changes } : changes,
      });
    }
    if (changes.tier) await invalidateRoutes(transaction, before.id);
    const lanes = affectsSending ? await touchAllLanes(transaction, before.id) : [];
    return { response: { ...after, createdNothing: !created }, lanes, changes };
  });
  context.queues.wakeLanes(lanes);
  if (changes.limits) context.authenticator.clearCache();
  return response;
}

async function createIfMissing({ prisma }: Store, externalId: string, name: string): Promise<boolean> {
  // An insert that is skipped would still use up an id, and operators put a tenant on each of its sign-ins.
  if (await prisma.tenant.count({ where: { externalId } })) return false;
  const { count } = await prisma.tenant.createMany({ data: { externalId, name }, skipDuplicates: true });
  return count > 0;
}

function patched(tenant: Tenant, patch: TenantPatch) {
  const {
    name = tenant.name,
    status = tenant.status,
    tier = tenant.tier,
    pool = tenant.pool,
    limits = {},
  } = patch;
  const { notification_emails: emails = tenant.notificationEmails } = patch;
  return {
    name,
    status,
    tier: tier ?? DEFAULT_TIER,
    pool,
    notificationEmails: [...new Set(emails)],
    limits: limits ? patchOverrides(tenant.limits as Partial<TenantLimits>, limitsOf(tenant), limits) : {},
  };
}
