import { operations } from "@/lib/contract/operations";
import { tenantOrAdminFilter } from "@/lib/features/auth/tenant-scope";
import { presentPage, idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { presentUser } from "./store";

export const listUsers = service(operations.users.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.user.findMany({
    where: { AND: await tenantOrAdminFilter(db, actor, query), id: idRange(query) },
    include: { tenant: { select: { externalId: true } }, links: { select: { expiresAt: true } } },
    ...newestFirst(query),
  });
  return presentPage(pageOf(found, query), presentUser);
});
