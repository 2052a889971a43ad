import { operations } from "@/lib/contract/operations";
import { listedHolders } from "@/lib/services/access/tenant-scope";
import { idRange, newestFirst, pageOf } from "@/lib/services/paging";
import { service } from "@/lib/services/service";
import { presentUser } from "./record";

export const listUsers = service(operations.users.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.user.findMany({
    where: { AND: await listedHolders(db, actor, query), id: idRange(query) },
    include: { tenant: { select: { externalId: true } } },
    ...newestFirst(query),
  });
  const { rows, next_cursor } = pageOf(found, query);
  return { data: rows.map((user) => presentUser(user, user.tenant)), next_cursor };
});
