import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { authorize } from "@/lib/features/auth/actor";
import { tenantOrAdminFilter } from "@/lib/features/auth/tenant-scope";
import { presentPage, idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { presentApiKey } from "./present";

export const listApiKeys = service(operations.apiKeys.list, async (query, { actor }, { db }) => {
  if (!query.endpoint_id) authorize(actor, "manage_keys");
  const endpointId = query.endpoint_id && uuidOf(query.endpoint_id);
  const found = await db.prisma.apiKey.findMany({
    where: { AND: await tenantOrAdminFilter(db, actor, query), endpointId, id: idRange(query) },
    include: { tenant: { select: { externalId: true } } },
    ...newestFirst(query),
  });
  return presentPage(pageOf(found, query), (key) => presentApiKey(key, key.tenant?.externalId));
});
