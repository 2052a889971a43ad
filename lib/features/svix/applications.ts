import { isDeepStrictEqual } from "node:util";
import { HookhaulError, notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import type { Store } from "@/lib/platform/database/database";
import type { Tenant } from "@/lib/platform/database/generated/client";
import { authorize, type Actor } from "@/lib/features/auth/actor";
import { resolveTenant, requestedTenant } from "@/lib/features/auth/tenant-scope";
import { audit } from "@/lib/features/audit/write";
import { decodeCursor, pageOf } from "@/lib/features/common/paging";
import type { Context } from "@/lib/features/common/service";
import { lockTenant } from "@/lib/features/tenants/store";
import { tenantTransaction } from "@/lib/features/tenants/transaction";
import { orderedPageArgs, type OrderedPageQuery } from "./ordered-page";

type Metadata = Record<string, string>;

interface ApplicationFields {
  name?: string | undefined;
  metadata?: Metadata | undefined;
}

/** What `tenants.svix` holds. */
type Extras = { metadata: Metadata; updatedAt: string };

export const svixApplicationFields = ({ svix, createdAt }: Tenant) =>
  (svix as Extras | null) ?? { metadata: {}, updatedAt: createdAt.toISOString() };

export const findApplicationOrNull = ({ prisma }: Store, actor: Actor, id: string) =>
  prisma.tenant.findUnique({ where: { externalId: requestedTenant(actor, id), id: actor.tenant?.id } });

export async function findApplication(db: Store, actor: Actor, id: string): Promise<Tenant> {
  const tenant = await findApplicationOrNull(db, actor, id);
  if (!tenant) throw notFound("application", id);
  return tenant;
}

interface Query extends OrderedPageQuery {
  withEndpoints: boolean;
  withEnabledEndpoints: boolean;
}

export async function listApplications({ prisma }: Store, actor: Actor, query: Query) {
  const last = decodeCursor(query.cursor, /^\d{1,9}$/);
  const { beyond, direction, take } = orderedPageArgs(query, last === undefined ? last : Number(last));
  const live = { deletedAt: null };
  const enabled = { ...live, paused: false, disabledReason: null };
  const found = await prisma.tenant.findMany({
    where: {
      externalId: { not: null },
      id: { equals: actor.tenant?.id, ...beyond },
      ...(query.withEndpoints && { endpoints: { some: live } }),
      ...(query.withEnabledEndpoints && {
        OR: [{ endpoints: { none: live } }, { endpoints: { some: enabled } }],
      }),
    },
    orderBy: { id: direction },
    take,
  });
  return pageOf(found, query);
}

/** Gives the application with this id, which it creates unless there is one. */
export async function ensureApplication(
  { db }: Context,
  actor: Actor,
  id: string,
  { name, metadata = {} }: ApplicationFields & { name: string },
  withCreated?: (transaction: Store, tenant: Tenant) => Promise<unknown>,
): Promise<{ tenant: Tenant; created: boolean }> {
  const existing = await findApplicationOrNull(db, actor, id);
  if (existing) return { tenant: existing, created: false };
  authorize(actor, "administer");
  return tenantTransaction(db, id, async (transaction) => {
    const svix: Extras = { metadata, updatedAt: new Date().toISOString() };
    const data = { externalId: id, name, svix };
    const created = (await transaction.prisma.tenant.createMany({ data, skipDuplicates: true })).count > 0;
    const tenant = await findApplication(transaction, actor, id);
    if (created) {
      await audit(transaction, actor, {
        action: "tenant.created",
        tenantId: tenant.id,
        targetId: id,
        detail: { name },
      });
      await withCreated?.(transaction, tenant);
    }
    return { tenant, created };
  });
}

export function updateApplication({ db }: Context, actor: Actor, id: string, fields: ApplicationFields) {
  return tenantTransaction(db, requestedTenant(actor, id), async (transaction) => {
    const before = await lockTenant(transaction, await resolveTenant(transaction, actor, id));
    const stored = svixApplicationFields(before).metadata;
    const { name = before.name, metadata = stored } = fields;
    // The operator's code reads it back and trusts it, as with a plan or an account's id.
    if (actor.tenant && !isDeepStrictEqual(metadata, stored)) {
      throw new HookhaulError(
        "forbidden",
        "Only an admin can change an application's metadata. Use patch, and leave it out.",
      );
    }
    const svix: Extras = { metadata, updatedAt: new Date().toISOString() };
    const detail = { name, metadata };
    await audit(transaction, actor, { action: "tenant.updated", tenantId: before.id, targetId: id, detail });
    return transaction.prisma.tenant.update({ where: { id: before.id }, data: { name, svix } });
  });
}

/** Ends each of the application's portal links within `inS` seconds. */
export function expirePortalLinks({ db }: Context, actor: Actor, id: string, inS: number): Promise<void> {
  return db.transaction(async (transaction) => {
    const { id: tenantId } = await resolveTenant(transaction, actor, id);
    const expiresAt = new Date(Date.now() + inS * 1000);
    const where = { tenantId, expiresAt: { gt: expiresAt } };
    const { count } = await transaction.prisma.portalLink.updateMany({ where, data: { expiresAt } });
    const detail = { count, expires_at: expiresAt.toISOString() };
    await audit(transaction, actor, { action: "portal_link.expired", tenantId, targetId: id, detail });
  });
}

export async function revokeOwnPortalLink({ prisma }: Store, actor: Actor): Promise<void> {
  if (actor.type !== "portal_link") {
    throw new HookhaulError(
      "forbidden",
      "Only a portal link's token can log out. Revoke a key at /v1/api-keys.",
    );
  }
  await prisma.portalLink.deleteMany({ where: { id: uuidOf(actor.id) } });
}
