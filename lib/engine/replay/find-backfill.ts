import { RawJson } from "@/lib/contract/raw-json";
import { matchesType } from "@/lib/contract/type-pattern";
import { compileFilter } from "@/lib/engine/policy/filter";
import { matchingRoutes } from "@/lib/engine/policy/routing";
import { MAY_BE_ROUTED } from "@/lib/engine/sql/internal-types";
import { contentOf } from "@/lib/engine/stored-event";
import { sql, type Statement, type Store } from "@/lib/infra/database/database";
import type { Found, Selection, Stretch } from "./selection";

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
}

export const hasNoDelivery = (eventId: Statement, endpointId: Statement) => sql`
  ${endpointId} <> ALL(ARRAY(SELECT endpoint_id FROM deliveries WHERE event_id = ${eventId}))`;

/** Looks through one window of the tenant's events for those that the endpoint would take now and never had. */
export async function findBackfill(store: Store, selection: Selection, stretch: Stretch): Promise<Found> {
  const endpointId = selection.endpointId!;
  const subscriptions = (await store.prisma.subscription.findMany({ where: { endpointId } })).map((row) => ({
    eventType: row.eventType,
    filter: row.filter === null ? undefined : compileFilter(new RawJson(row.filter)),
  }));
  const filtersFor = (type: string) =>
    subscriptions.filter(({ eventType }) => matchesType(eventType, type)).map(({ filter }) => filter);

  const rows = await store.query<Row>(sql`
    SELECT id, type, size_bytes AS "sizeBytes", ordering_key AS "orderingKey", sequence::float8,
      data IS NOT NULL AND type = coalesce(${selection.eventType}::text, type) AND ${MAY_BE_ROUTED}
        AND NOT EXISTS (
          SELECT FROM version_pins WHERE endpoint_id = ${endpointId}::uuid AND type_name = e.type AND version <> e.version
        )
        AND ${hasNoDelivery(sql`e.id`, sql`${endpointId}::uuid`)} AS missing
    FROM events e
    WHERE tenant_id = ${selection.tenantId}::int AND id > ${stretch.after}::uuid AND id < ${stretch.before}::uuid
    ORDER BY id LIMIT ${WINDOW}::int`);

  const taken = new Set<string>();
  const undecided: string[] = [];
  let stoppedAt = rows[WINDOW - 1]?.id;
  let bytes = 0;
  for (const { id, type, sizeBytes } of rows.filter(({ missing }) => missing)) {
    const filters = filtersFor(type);
    if (filters.includes(undefined)) taken.add(id);
    else if (filters.length > 0) {
      undecided.push(id);
      bytes += sizeBytes;
    }
    if (bytes >= WINDOW_BYTES) {
      stoppedAt = id;
      break;
    }
  }
  for (const event of await store.prisma.event.findMany({ where: { id: { in: undecided } } })) {
    if ((await matchingRoutes([{ subscriptions }], contentOf(event))).length > 0) taken.add(event.id);
  }

  const items = rows
    .filter(({ id }) => taken.has(id))
    .map(({ id, orderingKey, sequence }) => ({
      sourceId: id,
      eventId: id,
      endpointId,
      orderingKey,
      sequence,
    }));
  return { items, stoppedAt };
}
