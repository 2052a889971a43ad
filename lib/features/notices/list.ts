import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { NOTICE_KINDS } from "@/lib/contract/schemas/notice";
import { findNotices, presentNotice } from "./notice-store";
import { sql } from "@/lib/platform/database/database";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { presentPage, idRange, pageOf } from "@/lib/features/common/paging";
import { allOf } from "@/lib/features/common/bounded-scan";
import { service } from "@/lib/features/common/service";

export const listNotices = service(operations.notices.list, async (query, { actor }, { db }) => {
  const tenantId = await tenantIdFilter(db, actor, query.tenant);
  const { gte, lt } = idRange(query);
  const where = allOf([
    sql`n.id >= ${gte}::uuid AND n.id < ${lt}::uuid`,
    tenantId !== undefined && sql`n.tenant_id = ${tenantId}::int`,
    query.endpoint_id && sql`n.endpoint_id = ${uuidOf(query.endpoint_id)}::uuid`,
    sql`n.kind = ANY(${query.kind ? [query.kind] : NOTICE_KINDS}::text[])`,
  ]);
  return presentPage(pageOf(await findNotices(db, where, query.limit + 1), query), presentNotice);
});
