import { forbidden } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import { FAILING_NOTICE_AFTER_S, type TenantLimits, type TenantPatch } from "@/lib/contract/schemas/tenant";
import type { Store } from "@/lib/platform/database/database";
import type { Tenant } from "@/lib/platform/database/generated/client";
import { authorize, type Actor } from "@/lib/features/auth/actor";
import { resolveTenant, requestedTenant } from "@/lib/features/auth/tenant-scope";
import { audit } from "@/lib/features/audit/write";
import { changesBetween, patchOverrides } from "@/lib/features/common/merge-patch";
import { service, type Context } from "@/lib/features/common/service";
import { recordSuspension } from "@/lib/features/stats/record-suspension";
import { limitsOf } from "./limits";
import {
  lockTenant,
  presentTenant,
  invalidateRoutes,
  svixTenantFields,
  invalidateTenantLanes,
} from "./store";
import { tenantTransaction } from "./transaction";

interface TenantChange extends TenantPatch {
  id: string;
  /** Given by the Svix API and by imports. */
  svix?: { metadata?: Record<string, string> | undefined };
}

interface Options {
  /** An upsert and a create need the tenant's name. A create leaves an existing tenant unchanged. */
  mode: "create" | "update" | "upsert";
  /** Runs in the transaction, so that an idempotency record commits with the tenant. */
  onCreated?: (transaction: Store, tenant: Tenant) => Promise<unknown>;
}

export const putTenant = service(operations.tenants.put, async (input, { actor }, context) => {
  const { tenant, created } = await saveTenant(context, actor, input, { mode: "upsert" });
  return { ...presentTenant(tenant), createdNothing: !created };
});

export const updateTenant = service(operations.tenants.update, async (input, { actor }, context) =>
  presentTenant((await saveTenant(context, actor, input, { mode: "update" })).tenant),
);

export async function saveTenant(
  { db, queues, authenticator }: Context,
  actor: Actor,
  input: TenantChange,
  { mode, onCreated }: Options,
): Promise<{ tenant: Tenant; created: boolean }> {
  const id = requestedTenant(actor, input.id);
  const { lanes, changes, ...result } = await tenantTransaction(db, id, async (transaction) => {
    const created =
      mode !== "update" && !actor.tenant && (await createIfMissing(transaction, actor, id, input.name!));
    const before = await lockTenant(transaction, await resolveTenant(transaction, actor, id));
    const data = mode === "create" && !created ? {} : patched(before, input);
    const tenant = { ...before, ...data };
    const changes = changesBetween(auditedFields(before), auditedFields(tenant));
    const affectsSending = "status" in changes || "tier" in changes || "pool" in changes;
    if (actor.tenant && (changes.limits || affectsSending)) {
      throw forbidden("Only an admin can change limits, status, tier or pool. Omit those fields.");
    }
    // The operator's code trusts what it stores there, such as a plan or an account id.
    if (actor.tenant && changes.metadata) {
      throw forbidden("Only an admin can change an application's metadata. Use patch, and omit metadata.");
    }
    await transaction.prisma.tenant.updateMany({ where: { id: before.id }, data });
    if (created || Object.keys(changes).length > 0) {
      await audit(transaction, actor, {
        action: created ? "tenant.created" : "tenant.updated",
        tenantId: before.id,
        targetId: id,
        detail: created ? { name: tenant.name, ...changes } : changes,
        before: created ? null : auditedFields(before),
        after: auditedFields(tenant),
      });
    }
    if (changes.status) await recordSuspension(transaction, before.id);
    if (changes.tier) await invalidateRoutes(transaction, before.id);
    if (created) await onCreated?.(transaction, tenant);
    const affectsLanes = affectsSending || "failing_notice_after_s" in changes;
    const lanes = affectsLanes ? await invalidateTenantLanes(transaction, before.id) : [];
    return { tenant, created, lanes, changes };
  });
  queues.wakeLanes(lanes);
  if (changes.limits) authenticator.clearCache();
  return result;
}

const auditedFields = (tenant: Tenant) => ({
  ...presentTenant(tenant),
  metadata: svixTenantFields(tenant).metadata,
});

async function createIfMissing(
  { prisma }: Store,
  actor: Actor,
  externalId: string,
  name: string,
): Promise<boolean> {
  // An insert that is skipped would still use up an id, and operators upsert a tenant at every sign-in.
  if (await prisma.tenant.count({ where: { externalId } })) return false;
  authorize(actor, "administer");
  const { count } = await prisma.tenant.createMany({ data: { externalId, name }, skipDuplicates: true });
  return count > 0;
}

function patched(tenant: Tenant, patch: TenantChange) {
  const {
    name = tenant.name,
    status = tenant.status,
    tier = tenant.tier,
    pool = tenant.pool,
    limits = {},
    failing_notice_after_s: failingNoticeAfterS = tenant.failingNoticeAfterS,
  } = patch;
  const { notification_emails: emails = tenant.notificationEmails } = patch;
  return {
    name,
    status,
    tier: tier ?? DEFAULT_TIER,
    pool,
    notificationEmails: [...new Set(emails)],
    failingNoticeAfterS: failingNoticeAfterS ?? FAILING_NOTICE_AFTER_S.default,
    limits: limits ? patchOverrides(tenant.limits as Partial<TenantLimits>, limitsOf(tenant), limits) : {},
    ...(patch.svix && {
      svix: {
        metadata: patch.svix.metadata ?? svixTenantFields(tenant).metadata,
        updatedAt: new Date().toISOString(),
      },
    }),
  };
}
