import { invalidField, notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { usageMonths, type UsageRow } from "@/lib/contract/schemas/usage";
import { ROLLUP_DELTA_JSON, talliesOf, type RollupDelta } from "@/lib/pipeline/rollups/deltas";
import { sql, type Sql } from "@/lib/platform/database/database";
import { allOf } from "@/lib/features/common/bounded-scan";
import { decodeCursor, pageOf, type PageQuery } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { attemptsByMonth } from "./attempts";

type Totals = Pick<UsageRow, "events" | "deliveries" | "attempts" | "payload_bytes">;

const ALL_TENANTS = sql`(
  SELECT id, external_id AS tenant, name, false AS deleted FROM tenants WHERE external_id IS NOT NULL
  UNION ALL SELECT tenant_id, external_id, NULL, true FROM usage_deleted_tenants
) t`;

const usageIn = (firstDay: string) => sql`(
  SELECT tenant_id, events, deliveries, attempts, payload_bytes FROM monthly_usage WHERE month = ${firstDay}::text::date
  UNION ALL
  SELECT tenant_id, events, deliveries, attempts, payload_bytes FROM usage_deltas WHERE month = ${firstDay}::text::date
) u`;

export const getUsage = service(operations.stats.usage, async (query, _caller, { db }) => {
  const months = usageMonths(Date.now());
  const { month = months[0]!, tenant } = query;
  if (!months.includes(month)) {
    throw invalidField(
      "month",
      `Usage is not available for that month. Use a month from ${months.at(-1)} to ${months[0]}.`,
    );
  }
  if (tenant && (await db.query(sql`SELECT 1 FROM ${ALL_TENANTS} WHERE tenant = ${tenant}`)).length === 0)
    throw notFound("tenant", tenant);

  const firstDay = `${month}-01`;
  const { rows, next_cursor } = await pageOfTenants(db, firstDay, query);
  const totals = await readTotals(
    db,
    firstDay,
    rows.map(({ id }) => id),
  );
  return { data: rows.map(({ id, ...row }) => ({ ...row, month, ...totals.get(id)! })), next_cursor };
});

async function pageOfTenants(db: Sql, firstDay: string, query: PageQuery & { tenant?: string | undefined }) {
  const last = decodeCursor(query.cursor, /^\d{1,9}$/);
  const found = await db.query<Pick<UsageRow, "tenant" | "name" | "deleted"> & { id: number }>(sql`
    SELECT * FROM ${ALL_TENANTS} WHERE ${allOf([
      last && sql`id < ${Number(last)}::int`,
      query.tenant && sql`tenant = ${query.tenant}`,
      sql`(NOT deleted OR id IN (SELECT tenant_id FROM ${usageIn(firstDay)}))`,
    ])}
    ORDER BY id DESC LIMIT ${query.limit + 1}::int`);
  return pageOf(found, query);
}

/** One statement reads the totals and both kinds of deltas, so that a concurrent aggregation cannot lose or double any count. */
async function readTotals(db: Sql, firstDay: string, tenantIds: number[]): Promise<Map<number, Totals>> {
  const [found] = await db.query<{ sums: (Totals & { id: number })[]; deltas: RollupDelta[] }>(sql`
    SELECT to_json(ARRAY(
      SELECT json_build_object('id', tenant_id, 'events', sum(events), 'deliveries', sum(deliveries),
        'attempts', sum(attempts), 'payload_bytes', sum(payload_bytes))
      FROM ${usageIn(firstDay)} WHERE tenant_id = ANY(${tenantIds}::int[]) GROUP BY tenant_id
    )) AS sums, to_json(ARRAY(
      SELECT ${ROLLUP_DELTA_JSON} FROM rollup_deltas WHERE tenant_ids && ${tenantIds}::int[]
    )) AS deltas`);

  const totals = new Map(
    tenantIds.map((id): [number, Totals] => [
      id,
      { events: 0, deliveries: 0, attempts: 0, payload_bytes: 0 },
    ]),
  );
  for (const { id, ...sums } of found!.sums) totals.set(id, sums);
  for (const { tenant_id, month, attempts } of attemptsByMonth(found!.deltas.flatMap(talliesOf))) {
    const total = totals.get(tenant_id);
    if (total && month === firstDay) total.attempts += attempts;
  }
  return totals;
}
