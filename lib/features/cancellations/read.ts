import { notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { idRange, newestFirst, pageOf, presentPage } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { visibleTasks } from "@/lib/features/tasks/visible-tasks";
import { presentCancellation } from "./present";

export const listCancellations = service(operations.cancellations.list, async (query, { actor }, { db }) => {
  const tenantId = await tenantIdFilter(db, actor, query.tenant);
  const where = { id: idRange(query), ...visibleTasks("cancellation", tenantId) };
  const tasks = await db.prisma.task.findMany({ where, ...newestFirst(query) });
  return presentPage(pageOf(tasks, query), presentCancellation);
});

export const getCancellation = service(operations.cancellations.get, async ({ id }, { actor }, { db }) => {
  const where = { id: uuidOf(id), ...visibleTasks("cancellation", actor.tenant?.id) };
  const task = await db.prisma.task.findFirst({ where });
  if (!task) throw notFound("cancellation", id);
  return presentCancellation(task);
});
