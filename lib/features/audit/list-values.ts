import { operations } from "@/lib/contract/operations";
import { sql, type Statement } from "@/lib/platform/database/database";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import { urlVisibleTo } from "@/lib/features/auth/url-masking";
import { allOf, TENANT_NOT_DELETED } from "@/lib/features/common/bounded-scan";
import { service } from "@/lib/features/common/service";
import { containsText } from "@/lib/features/common/text-search";
import { OPERATOR } from "./list";

const MAX_VALUES = 100;

export const listAuditValues = service(
  operations.auditLog.values,
  async ({ tenant, field, search = "" }, { actor }, { db, settings }) => {
    const tenantId = await tenantIdFilter(db, actor, tenant);
    const hideOperator = (column: Statement, shown: string) =>
      actor.tenant ? sql`CASE WHEN by_tenant THEN ${column} ELSE ${shown}::text END` : column;
    const { value, name } = {
      action: { value: sql`action`, name: sql`translate(action, '._', '  ')` },
      target_id: {
        value: sql`target_id`,
        name: sql`coalesce(detail ->> 'email', detail ->> 'name', nullif(detail ->> 'url', ''))`,
      },
      actor_id: {
        value: hideOperator(sql`actor_id`, OPERATOR),
        name: hideOperator(sql`actor_name`, settings.brand.name),
      },
    }[field];
    const rows = await db.query<{ value: string; name: string }>(sql`
      SELECT value, coalesce((array_agg(name ORDER BY id DESC) FILTER (WHERE name IS NOT NULL))[1], value) AS name
      FROM (
        SELECT id, ${value} AS value, ${name} AS name FROM audit_entries s
        WHERE ${tenantId === undefined ? sql`tenant_id IS NULL OR ${TENANT_NOT_DELETED}` : sql`tenant_id = ${tenantId}::int`}
      ) entries
      WHERE ${allOf([search && sql`(${containsText(sql`value`, search)} OR ${containsText(sql`name`, search)})`])}
      GROUP BY value ORDER BY max(id::text COLLATE "C") DESC LIMIT ${MAX_VALUES}::int`);
    // Entries from before an upgrade may hold whole URLs, and a match on a hidden part would reveal it.
    const data = rows
      .map((row) => ({ ...row, name: urlVisibleTo(actor, row.name) }))
      .filter((row) =>
        [row.value, row.name].some((text) => text.toLowerCase().includes(search.toLowerCase())),
      );
    return { data };
  },
);
