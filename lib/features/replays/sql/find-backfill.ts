import { FILTER_LIMIT_EXCEEDED } from "@/lib/contract/schemas/delivery";
import { matchesType } from "@/lib/contract/type-pattern";
import { compileStoredFilter } from "@/lib/pipeline/publish/filters/filter";
import { matchRoutes } from "@/lib/pipeline/publish/routing/match-routes";
import { IS_ROUTABLE } from "@/lib/pipeline/publish/sql/internal-types";
import { storedEventContent } from "@/lib/features/events/stored-event";
import { sql, type Statement, type Store } from "@/lib/platform/database/database";
import type {
  SearchPage,
  ReplayItem,
  ReplaySelection,
  IdRange,
} from "@/lib/features/replays/replay-selection";

const WINDOW = 1000;
/** Of payloads read for filters. */
const WINDOW_BYTES = 4 * 1024 * 1024;

interface Row {
  id: string;
  type: string;
  sizeBytes: number;
  orderingKey: string | null;
  sequence: number | null;
  missing: boolean;
  /** Set if its only delivery is a dead letter for a filter that was over budget. */
  deadLetterId: string | null;
}

export const hasNoDelivery = (eventId: Statement, endpointId: Statement) => sql`
  ${endpointId} <> ALL(ARRAY(SELECT endpoint_id FROM deliveries WHERE event_id = ${eventId}))`;

/** Looks through one window of the tenant's events for those that the endpoint would take now and never had. */
export async function findBackfill(
  store: Store,
  selection: ReplaySelection,
  stretch: IdRange,
): Promise<SearchPage> {
  const endpointId = selection.endpointId!;
  const subscriptions = (await store.prisma.subscription.findMany({ where: { endpointId } })).map((row) => ({
    eventType: row.eventType,
    filter: compileStoredFilter(row.filter),
  }));
  const filtersFor = (type: string) =>
    subscriptions.filter(({ eventType }) => matchesType(eventType, type)).map(({ filter }) => filter);

  const rows = await store.query<Row>(sql`
    SELECT e.id, type, size_bytes AS "sizeBytes", ordering_key AS "orderingKey", sequence::float8,
      data IS NOT NULL AND type = coalesce(${selection.eventType}::text, type) AND ${IS_ROUTABLE}
        AND NOT EXISTS (
          SELECT FROM version_pins WHERE endpoint_id = ${endpointId}::uuid AND type_name = e.type AND version <> e.version
        )
        AND d.was_never_sent AS missing,
      d.id AS "deadLetterId"
    FROM events e, LATERAL (
      SELECT min(id::text) AS id,
        count(*) = count(*) FILTER (WHERE failure_reason = ${FILTER_LIMIT_EXCEEDED}) AS was_never_sent
      FROM (SELECT * FROM deliveries WHERE event_id = e.id OFFSET 0) d WHERE endpoint_id = ${endpointId}::uuid
    ) d
    WHERE tenant_id = ${selection.tenantId}::int AND e.id > ${stretch.after}::uuid AND e.id < ${stretch.before}::uuid
    ORDER BY e.id LIMIT ${WINDOW}::int`);

  const taken = new Set<string>();
  const filtered: string[] = [];
  let stoppedAt = rows[WINDOW - 1]?.id;
  let bytes = 0;
  for (const { id, type, sizeBytes } of rows.filter(({ missing }) => missing)) {
    const filters = filtersFor(type);
    if (filters.includes(undefined)) taken.add(id);
    else if (filters.length > 0) {
      filtered.push(id);
      bytes += sizeBytes;
    }
    if (bytes >= WINDOW_BYTES) {
      stoppedAt = id;
      break;
    }
  }
  const overBudget = new Set<string>();
  for (const event of await store.prisma.event.findMany({ where: { id: { in: filtered } } })) {
    const { matched, undecided } = await matchRoutes([{ subscriptions }], storedEventContent(event));
    if (matched.length > 0) taken.add(event.id);
    if (undecided.length > 0) overBudget.add(event.id);
  }

  const items = rows
    .filter(({ id }) => taken.has(id))
    .map(({ id, orderingKey, sequence, deadLetterId }): ReplayItem => ({
      source: deadLetterId ? "dead_lettered" : "backfill",
      sourceId: deadLetterId ?? id,
      eventId: id,
      endpointId,
      orderingKey,
      sequence,
    }));
  const undecided = rows
    .filter(({ id }) => overBudget.has(id))
    .map(({ id, type }) => ({ tenantId: selection.tenantId, endpointId, eventId: id, eventType: type }));
  return { items, undecided, stoppedAt };
}
