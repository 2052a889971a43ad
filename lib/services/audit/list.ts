import { createdAt, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { listedTenantId } from "@/lib/services/access/tenant-scope";
import { idRange, newestFirst, pageOf } from "@/lib/services/paging";
import { service } from "@/lib/services/service";

export const listAuditLog = service(operations.auditLog.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.auditEntry.findMany({
    where: {
      id: idRange(query),
      tenantId: await listedTenantId(db, actor, query.tenant),
      OR: [{ tenantId: null }, { tenant: { externalId: { not: null } } }],
      action: query.action,
      targetId: query.target_id,
      actorId: query.actor_id,
    },
    include: { tenant: { select: { externalId: true } } },
    ...newestFirst(query),
  });
  const { rows, next_cursor } = pageOf(found, query);
  const data = rows.map((entry) => ({
    id: publicId("aud", entry.id),
    tenant: entry.tenant?.externalId ?? null,
    actor: { type: entry.actorType, id: entry.actorId, name: entry.actorName },
    action: entry.action,
    target_id: entry.targetId,
    detail: entry.detail as Record<string, unknown>,
    created_at: createdAt(entry.id),
  }));
  return { data, next_cursor };
});
