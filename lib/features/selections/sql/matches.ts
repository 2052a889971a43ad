import { sql, type Statement } from "@/lib/platform/database/database";
import { allOf, TENANT_NOT_DELETED } from "@/lib/features/common/bounded-scan";

export interface Owner {
  tenantId?: number | null | undefined;
  endpointId?: string | null | undefined;
}

interface Filters extends Owner {
  eventType?: string | null | undefined;
  tag?: string | null | undefined;
  cause?: string | null | undefined;
}

/** The part of a selection that an index serves, along with the period. False if it covers every tenant. */
export function ownedBy({ tenantId, endpointId }: Owner): Statement | false {
  if (endpointId) return sql`endpoint_id = ${endpointId}::uuid`;
  return typeof tenantId === "number" && sql`tenant_id = ${tenantId}::int`;
}

/** The SQL form of `matchesType`. */
const isOfType = (column: Statement, pattern: string) =>
  pattern.endsWith("*")
    ? sql`starts_with(${column}, ${pattern.slice(0, -1)}::text)`
    : sql`${column} = ${pattern}::text`;

/** Whether the event with this type and id matches. OFFSET forces one lookup by id, however common the tag is. */
export const eventMatches = ({ eventType, tag }: Filters, type: Statement, eventId: Statement) =>
  allOf([
    !!eventType && isOfType(type, eventType),
    !!tag &&
      sql`EXISTS (SELECT FROM events tagged WHERE tagged.id = ${eventId} AND ${tag}::text = ANY(tagged.tags) OFFSET 0)`,
  ]);

const rowMatches = (filters: Filters, eventId: Statement, cause: Statement) =>
  allOf([
    !filters.tenantId && TENANT_NOT_DELETED,
    !!filters.cause && sql`${cause} = ${filters.cause}::text`,
    eventMatches(filters, sql`s.event_type`, eventId),
  ]);

/** The rest of a selection, on a row `s` of `deliveries` or `pendingDeliveriesOf`. */
export const deliveryMatches = (filters: Filters) =>
  rowMatches(filters, sql`s.event_id`, sql`(SELECT cause FROM dead_letters WHERE delivery_id = s.id)`);

/** The rest of a selection, on a row `s` of `DEAD_LETTERS`. */
export const deadLetterMatches = (filters: Filters) =>
  rowMatches(filters, sql`(SELECT event_id FROM deliveries WHERE id = s.id)`, sql`s.cause`);

export const DEAD_LETTERS = sql`(SELECT delivery_id AS id, * FROM dead_letters)`;

/** A receiver can accept a request that was cancelled in flight, so a delivery's status does not show this. */
export const hasSuccessfulAttempt = (deliveryId: Statement) =>
  sql`EXISTS (SELECT FROM attempts WHERE delivery_id = ${deliveryId} AND error_type IS NULL OFFSET 0)`;
