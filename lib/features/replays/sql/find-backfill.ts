import { FILTER_LIMIT_EXCEEDED } from "@/lib/contract/schemas/delivery";
import { matchesType } from "@/lib/contract/type-pattern";
import { compileStoredFilter } from "@/lib/pipeline/publish/filters/filter";
import { matchRoutes } from "@/lib/pipeline/publish/routing/match-routes";
import { IS_ROUTABLE } from "@/lib/pipeline/publish/sql/internal-types";
import { storedEventContent } from "@/lib/features/events/stored-event";
import { eventMatches } from "@/lib/features/selections/sql/matches";
import { sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Event } from "@/lib/platform/database/generated/client";
import type { SearchPage, ReplaySelection, IdRange } from "@/lib/features/replays/replay-selection";

const BATCH_SIZE = 1000;
/** Limits the payload bytes that one batch reads to evaluate filters. */
const BATCH_BYTES = 4 * 1024 * 1024;

interface Row extends Pick<Event, "id" | "type" | "sizeBytes" | "orderingKey"> {
  sequence: number | null;
  missing: boolean;
  /** Set if the event's only delivery was dead-lettered for exceeding the filter limit. */
  deadLetterId: string | null;
}

export const hasNoDelivery = (eventId: Statement, endpointId: Statement) => sql`
  ${endpointId} <> ALL(ARRAY(SELECT endpoint_id FROM deliveries WHERE event_id = ${eventId}))`;

/**
 * Scans one batch of the tenant's events for those that match the endpoint's current subscriptions and were never sent
 * to it.
 */
export async function findBackfill(
  store: Store,
  selection: ReplaySelection,
  range: IdRange,
): Promise<SearchPage> {
  const tenantId = selection.tenantId!;
  const endpointId = selection.endpointId!;
  const subscriptions = (await store.prisma.subscription.findMany({ where: { endpointId } })).map((row) => ({
    eventType: row.eventType,
    filter: compileStoredFilter(row.filter),
  }));
  const filtersFor = (type: string) =>
    subscriptions.filter(({ eventType }) => matchesType(eventType, type)).map(({ filter }) => filter);

  const rows = await store.query<Row>(sql`
    SELECT e.id, type, size_bytes AS "sizeBytes", ordering_key AS "orderingKey", sequence::float8,
      data IS NOT NULL AND ${eventMatches(selection, sql`e.type`, sql`e.id`)} AND ${IS_ROUTABLE}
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
    WHERE tenant_id = ${tenantId}::int AND e.id > ${range.after}::uuid AND e.id < ${range.before}::uuid
    ORDER BY e.id LIMIT ${BATCH_SIZE}::int`);

  const selected = new Set<string>();
  const filtered: string[] = [];
  let stoppedAt = rows[BATCH_SIZE - 1]?.id;
  let bytes = 0;
  for (const { id, type, sizeBytes } of rows.filter(({ missing }) => missing)) {
    const filters = filtersFor(type);
    if (filters.includes(undefined)) selected.add(id);
    else if (filters.length > 0) {
      filtered.push(id);
      bytes += sizeBytes;
    }
    if (bytes >= BATCH_BYTES) {
      stoppedAt = id;
      break;
    }
  }
  const overLimit = new Set<string>();
  for (const event of await store.prisma.event.findMany({ where: { id: { in: filtered } } })) {
    const { matched, undecided } = await matchRoutes([{ subscriptions }], storedEventContent(event));
    if (matched.length > 0) selected.add(event.id);
    if (undecided.length > 0) overLimit.add(event.id);
  }

  const items = rows
    .filter(({ id }) => selected.has(id))
    .map(({ id, orderingKey, sequence, deadLetterId }): SearchPage["items"][number] => ({
      tenantId,
      source: deadLetterId ? "dead_lettered" : "backfill",
      sourceId: deadLetterId ?? id,
      eventId: id,
      endpointId,
      orderingKey,
      sequence,
    }));
  const overFilterLimit = rows
    .filter(({ id }) => overLimit.has(id))
    .map(({ id, type }) => ({ tenantId, endpointId, eventId: id, eventType: type }));
  return { items, overFilterLimit, stoppedAt };
}
