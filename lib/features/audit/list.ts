import { createdAt, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import type { AuditChanges } from "@/lib/contract/schemas/audit-entry";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { mayReadSecrets } from "@/lib/features/auth/url-masking";
import { idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { withMaskedUrl } from "./write";

/** Tenants see this single actor in place of the operator's keys and staff. */
export const OPERATOR = "operator";

function actorFilter(isTenant: boolean, actorId: string | undefined) {
  if (actorId === OPERATOR) return { byTenant: false };
  return isTenant && actorId ? { actorId, byTenant: true } : { actorId };
}

export const listAuditLog = service(operations.auditLog.list, async (query, { actor }, { db, settings }) => {
  const found = await db.prisma.auditEntry.findMany({
    where: {
      id: idRange(query),
      tenantId: await tenantIdFilter(db, actor, query.tenant),
      OR: [{ tenantId: null }, { tenant: { externalId: { not: null } } }],
      action: query.action,
      targetId: query.target_id,
      ...actorFilter(actor.tenant !== null, query.actor_id),
    },
    include: { tenant: { select: { externalId: true } } },
    ...newestFirst(query),
  });
  const { rows, next_cursor } = pageOf(found, query);
  const operator = { type: OPERATOR, id: OPERATOR, name: settings.brand.name };
  // Entries from before an upgrade may hold whole URLs.
  const visibleDetail = (detail: Record<string, unknown>) =>
    mayReadSecrets(actor) ? detail : withMaskedUrl(detail);
  const data = rows.map((entry) => ({
    id: publicId("aud", entry.id),
    tenant: entry.tenant?.externalId ?? null,
    actor:
      actor.tenant && !entry.byTenant
        ? operator
        : { type: entry.actorType, id: entry.actorId, name: entry.actorName },
    action: entry.action,
    target_id: entry.targetId,
    detail: visibleDetail(entry.detail as Record<string, unknown>),
    changes: (entry.changes ?? {}) as AuditChanges,
    created_at: createdAt(entry.id),
  }));
  return { data, next_cursor };
});
