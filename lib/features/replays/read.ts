import { operations } from "@/lib/contract/operations";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { presentPage, idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { findReplay, presentReplay, listedReplays, WITH_TENANT } from "./present";

export const listReplays = service(operations.replays.list, async (query, { actor }, { db }) => {
  const where = { id: idRange(query), ...listedReplays(await tenantIdFilter(db, actor, query.tenant)) };
  const tasks = await db.prisma.task.findMany({ where, include: WITH_TENANT, ...newestFirst(query) });
  return presentPage(pageOf(tasks, query), presentReplay);
});

export const getReplay = service(operations.replays.get, async ({ id }, { actor }, { db }) =>
  presentReplay(await findReplay(db, actor, id)),
);
