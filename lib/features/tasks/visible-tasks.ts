import type { Prisma, TaskKind } from "@/lib/platform/database/generated/client";

/** A tenant's tasks. Without a tenant, those of every tenant that is not deleted, and those that span tenants. */
export const visibleTasks = (kind: TaskKind, tenantId: number | undefined) =>
  ({
    kind,
    tenantId,
    OR: [{ tenantId: null }, { tenant: { externalId: { not: null } } }],
  }) satisfies Prisma.TaskWhereInput;
