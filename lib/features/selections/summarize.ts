import { createdAt, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import type { SelectionSummary } from "@/lib/contract/schemas/selection-report";
import { sql, type Store } from "@/lib/platform/database/database";
import { rowsInWindow } from "@/lib/features/common/bounded-scan";
import { idRange } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { resolveSelection, type ResolvedSelection } from "./resolve";
import { deliveryMatches, ownedBy } from "./sql/matches";

const WINDOW_SIZE = 25_000;
const MAX_WINDOWS = 20;
const MAX_TENANTS = 100;
const MAX_SAMPLES = 10;

type Counts = Pick<SelectionSummary, "total" | "by_status">;

interface Window {
  groups: { tenant: string; status: keyof Counts["by_status"]; count: number }[] | null;
  eventIds: string[];
  /** The oldest id, if the window is full. */
  last: string | null;
}

const noCounts = (): Counts => ({
  total: 0,
  by_status: { pending: 0, delivered: 0, dead_lettered: 0, cancelled: 0 },
});

export const summarizeSelection = service(operations.selections.summary, async (query, { actor }, { db }) => {
  const selection = await resolveSelection(db, actor, query);
  const all = noCounts();
  const byTenant = new Map<string, Counts>();
  const eventIds: string[] = [];
  let before: string | null = idRange(selection).lt;
  for (let windows = 0; before && windows < MAX_WINDOWS; windows++) {
    const window = await countWindow(db, selection, before);
    for (const { tenant, status, count } of window.groups ?? []) {
      if (!byTenant.has(tenant)) byTenant.set(tenant, noCounts());
      for (const counts of [all, byTenant.get(tenant)!]) {
        counts.total += count;
        counts.by_status[status] += count;
      }
    }
    eventIds.push(...window.eventIds);
    before = window.last;
  }
  return {
    ...all,
    tenant_count: byTenant.size,
    tenants: [...byTenant]
      .map(([tenant, counts]) => ({ tenant, ...counts }))
      .sort((a, b) => b.total - a.total || a.tenant.localeCompare(b.tenant))
      .slice(0, MAX_TENANTS),
    sample_events: await newestEvents(db, eventIds),
    complete: before === null,
  };
});

async function countWindow(db: Store, selection: ResolvedSelection, before: string): Promise<Window> {
  const window = { ...idRange(selection), lt: before, size: WINDOW_SIZE };
  const from = sql`(SELECT id, tenant_id, endpoint_id, event_id, event_type, status FROM deliveries)`;
  const [counted] = await db.query<Window>(sql`
    WITH scanned AS MATERIALIZED (${rowsInWindow(window, from, [ownedBy(selection)])}),
    matched AS MATERIALIZED (SELECT tenant_id, status, event_id FROM scanned s WHERE ${deliveryMatches(selection)})
    SELECT (SELECT id FROM scanned ORDER BY id DESC OFFSET ${WINDOW_SIZE - 1}::int) AS last,
      ARRAY(SELECT event_id::text FROM (
        SELECT DISTINCT event_id FROM matched ORDER BY event_id DESC LIMIT ${MAX_SAMPLES}::int
      ) newest) AS "eventIds",
      (SELECT json_agg(g) FROM (
        SELECT (SELECT external_id FROM tenants WHERE id = tenant_id) AS tenant, status, count(*)
        FROM matched GROUP BY tenant_id, status
      ) g WHERE tenant IS NOT NULL) AS groups`);
  return counted!;
}

async function newestEvents(db: Store, ids: string[]): Promise<SelectionSummary["sample_events"]> {
  const events = await db.query<{ id: string; tenant: string; type: string; tags: string[] }>(sql`
    SELECT e.id, t.external_id AS tenant, e.type, coalesce(e.tags, '{}') AS tags
    FROM events e JOIN tenants t ON t.id = e.tenant_id AND t.external_id IS NOT NULL
    WHERE e.id = ANY(${ids}::uuid[]) ORDER BY e.id DESC LIMIT ${MAX_SAMPLES}::int`);
  return events.map((event) => ({
    ...event,
    id: publicId("evt", event.id),
    created_at: createdAt(event.id),
  }));
}
