import { operations } from "@/lib/contract/operations";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { idRange, newestFirst, pageOf } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { presentEndpoint } from "./present";
import { findEndpoint, WITH_RELATIONS } from "./store";

const HAVING_STATUS = {
  disabled: { disabledReason: { not: null } },
  pending_verification: { disabledReason: null, unverifiedReason: { not: null } },
  paused: { disabledReason: null, unverifiedReason: null, paused: true },
  active: { disabledReason: null, unverifiedReason: null, paused: false },
};

export const getEndpoint = service(operations.endpoints.get, async ({ id }, { actor }, context) =>
  presentEndpoint(context, await findEndpoint(context.db, actor, id), actor),
);

export const listEndpoints = service(operations.endpoints.list, async (query, { actor }, context) => {
  const found = await context.db.prisma.endpoint.findMany({
    where: {
      id: idRange(query),
      tenantId: await tenantIdFilter(context.db, actor, query.tenant),
      deletedAt: null,
      ...(query.status && HAVING_STATUS[query.status]),
    },
    include: WITH_RELATIONS,
    ...newestFirst(query),
  });
  const { rows, next_cursor } = pageOf(found, query);
  // Relations are read by later statements, which can see a tenant's deletion that the first did not.
  const notDeleted = rows.filter(({ tenant }) => tenant?.externalId);
  return { data: notDeleted.map((endpoint) => presentEndpoint(context, endpoint, actor)), next_cursor };
});
