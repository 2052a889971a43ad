import { operations } from "@/lib/contract/operations";
import { listedHolders } from "@/lib/services/access/tenant-scope";
import { idRange, newestFirst, pageOf } from "@/lib/services/paging";
import { service } from "@/lib/services/service";
import { presentApiKey } from "./present";

export const listApiKeys = service(operations.apiKeys.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.apiKey.findMany({
    where: { AND: await listedHolders(db, actor, query), id: idRange(query) },
    include: { tenant: { select: { externalId: true } } },
    ...newestFirst(query),
  });
  const { rows, next_cursor } = pageOf(found, query);
  return { data: rows.map((key) => presentApiKey(key, key.tenant?.externalId)), next_cursor };
});
