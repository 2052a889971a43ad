import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import { countEventUsage } from "@/lib/pipeline/rollups/usage";
import { meterOf } from "@/lib/pipeline/telemetry/meters";
import { sql, type Sql } from "@/lib/platform/database/database";
import { filterDeadLetterClauses } from "./filter-dead-letters";
import { NOW, plainArray, uuidArray } from "@/lib/pipeline/delivery/sql/fragments";
import type { LeaseIdsByLane } from "@/lib/platform/queues/queues";
import { CATALOG_VERSION } from "./internal-types";

export interface EventToStore {
  id: string;
  tenantId: number;
  tier: string;
  routingVersion: number;
  draft: DraftEvent;
  internal: boolean;
  deliveries: { id: string; endpointId: string; chain: string | null }[];
  /** Endpoints whose filter exceeded the filter limit. Each gets a dead letter. */
  filterLimitEndpoints: string[];
}

/** Why an event was not stored. */
export interface InsertConflict {
  event: EventToStore;
  /** The tenant's routes have changed. */
  stale: boolean;
  /** The event that already has the same idempotency key. */
  original: { id: string; fingerprint: string; matchedEndpoints: number } | null;
}

export interface InsertResult {
  /** All of a group's events are stored, or none. */
  stored: boolean;
  /** Empty, with nothing stored, if an earlier group has one of the same keys. The caller then tries again. */
  conflicts: InsertConflict[];
  /** The lease of each lane that a worker owns. */
  leaseIds: LeaseIdsByLane;
}

export const scopedIdempotencyKey = ({ tenantId, draft }: EventToStore) =>
  draft.content.idempotency_key && `${tenantId} ${draft.content.idempotency_key}`;

/**
 * Stores events with their deliveries in one statement. No group may hold an idempotency key twice.
 *
 * Payloads travel as one binary parameter, which avoids the hex encoding of a bytea array. Keys are locked in sorted order, so
 * that concurrent inserts cannot deadlock, and before queue positions are assigned, so that positions follow sequences.
 */
export async function insertEvents(db: Sql, groups: EventToStore[][]): Promise<InsertResult[]> {
  const events = groups.flat();
  const deferred = groupsWithDuplicateKeys(groups);
  const content = events.map(({ draft }) => draft.content);
  const deliveries = events.flatMap((event) => event.deliveries);
  const overLimit = events.flatMap(({ id: eventId, tenantId, draft, filterLimitEndpoints }) =>
    filterLimitEndpoints.map((endpointId) => ({
      eventId,
      tenantId,
      endpointId,
      eventType: draft.content.type,
    })),
  );
  let offset = 1;

  type Row = {
    conflicts: (Omit<InsertConflict, "event"> & { batch: number; n: number })[] | null;
    leaseIds: LeaseIdsByLane | null;
  };
  const [row] = await db.query<Row>(sql`
    WITH incoming AS (
      SELECT * FROM unnest(
        ${plainArray(groups.flatMap((group, index) => group.map(() => index)))}::int[],
        ${plainArray(events.map(({ id }) => id))}::uuid[],
        ${plainArray(events.map(({ tenantId }) => tenantId))}::int[],
        ${plainArray(events.map(({ routingVersion }) => routingVersion))}::int[],
        ${content.map(({ type }) => type)}::text[],
        ${plainArray(events.map(({ draft }) => (offset += draft.bytes.length) - draft.bytes.length))}::int[],
        ${plainArray(events.map(({ draft }) => draft.bytes.length))}::int[],
        ${plainArray(events.map((event) => event.deliveries.length))}::int[],
        ${optional(content, ({ metadata }) => metadata?.text)}::text[],
        ${optional(content, ({ source }) => source)}::text[],
        ${optional(content, ({ version }) => version)}::text[],
        ${optional(content, ({ timestamp }) => timestamp)}::text[],
        ${optional(content, (event) => event.idempotency_key)}::text[],
        ${optional(events, ({ draft }) => draft.fingerprint)}::text[],
        ${optional(content, (event) => event.ordering_key)}::text[],
        ${optional(content, ({ tags }) => (tags?.length ? JSON.stringify(tags) : null))}::text[],
        ${optional(content, (event) => (event.deliver_at ? Date.parse(event.deliver_at) / 1000 : null))}::float8[],
        ${optional(events, ({ draft }) => draft.traceparent)}::text[],
        ${optional(events, ({ internal }) => internal || null)}::boolean[]
      ) WITH ORDINALITY AS e(batch, id, tenant_id, routing_version, type, data_offset, size_bytes, matched, metadata,
        source, version, timestamp, key, fingerprint, ordering_key, tags, deliver_at, traceparent, internal, n)
    ), checked AS MATERIALIZED (
      SELECT e.batch, e.n::int,
        e.routing_version - ${CATALOG_VERSION}
          IS DISTINCT FROM (SELECT routing_version FROM tenants WHERE id = e.tenant_id) AS stale,
        CASE WHEN e.key IS NOT NULL THEN (
          SELECT json_build_object('id', event_id, 'fingerprint', fingerprint, 'matchedEndpoints', matched_endpoints)
          FROM event_keys WHERE tenant_id = e.tenant_id AND key = e.key
        ) END AS original
      FROM incoming e
    ), conflicts AS (
      SELECT * FROM checked WHERE stale OR original IS NOT NULL
    ), accepted AS (
      SELECT * FROM incoming
      WHERE batch NOT IN (SELECT batch FROM conflicts UNION ALL SELECT unnest(${deferred}::int[]))
    ), keys AS (
      INSERT INTO event_keys (tenant_id, key, event_id, fingerprint, matched_endpoints)
      SELECT tenant_id, key, id, fingerprint, matched FROM accepted WHERE key IS NOT NULL ORDER BY 1, 2
      RETURNING 1
    ), sequences AS (
      INSERT INTO key_sequences AS s (tenant_id, ordering_key, last)
      SELECT tenant_id, ordering_key, count(*) FROM accepted
      WHERE ordering_key IS NOT NULL AND (SELECT count(*) FROM keys) >= 0 GROUP BY 1, 2 ORDER BY 1, 2
      ON CONFLICT (tenant_id, ordering_key) DO UPDATE SET last = s.last + excluded.last
      RETURNING *
    ), stored AS (
      INSERT INTO events (id, tenant_id, type, data, size_bytes, metadata, source, version, timestamp,
        idempotency_key, ordering_key, sequence, tags, deliver_at, traceparent, internal)
      SELECT id, tenant_id, type,
        substring(${Buffer.concat(events.map(({ draft }) => draft.bytes))}::bytea FROM data_offset FOR size_bytes),
        size_bytes, metadata, source, version, timestamp, key, e.ordering_key,
        s.last + 1 - row_number() OVER (PARTITION BY tenant_id, e.ordering_key ORDER BY n DESC),
        CASE WHEN tags IS NOT NULL THEN ARRAY(SELECT json_array_elements_text(tags::json)) END,
        to_timestamp(deliver_at), traceparent, internal IS TRUE
      FROM accepted e LEFT JOIN sequences s USING (tenant_id, ordering_key)
    ), counted AS (
      ${countEventUsage(sql`accepted`)}
    ), routed AS (
      SELECT d.*, e.id AS event_id, e.tenant_id, e.type, e.size_bytes, e.deliver_at
      FROM unnest(
        ${plainArray(events.flatMap((event, index) => event.deliveries.map(() => index + 1)))}::int[],
        ${uuidArray(deliveries.map(({ id }) => id))},
        ${uuidArray(deliveries.map(({ endpointId }) => endpointId))},
        ${optional(deliveries, ({ chain }) => chain)}::text[]
      ) AS d(n, id, endpoint_id, chain)
      JOIN accepted e USING (n)
    ), logged AS (
      INSERT INTO deliveries (id, endpoint_id, event_id, tenant_id, event_type)
      SELECT id, endpoint_id, event_id, tenant_id, type FROM routed
    ), queued AS (
      INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, chain, due_at)
      SELECT id, endpoint_id, event_id, tenant_id, type, size_bytes, chain,
        greatest(${NOW}, to_timestamp(deliver_at))
      FROM routed WHERE (SELECT count(*) FROM sequences) >= 0 ORDER BY n
    )${overLimit.length > 0 ? sql`, ${filterDeadLetterClauses(overLimit)}` : sql``}
    SELECT (SELECT json_agg(conflicts) FROM conflicts) AS conflicts, (
      SELECT json_object_agg(endpoint_id, lease_id) FROM lanes
      WHERE endpoint_id = ANY(${uuidArray([...new Set(deliveries.map(({ endpointId }) => endpointId))])}) AND lease_id IS NOT NULL
    ) AS "leaseIds"`);

  const insertions = groups.map((_group, index): InsertResult => ({
    stored: !deferred.includes(index),
    conflicts: [],
    leaseIds: row!.leaseIds ?? {},
  }));
  for (const { batch, n, stale, original } of row!.conflicts ?? []) {
    insertions[batch]!.stored = false;
    insertions[batch]!.conflicts.push({ event: events[n - 1]!, stale, original });
  }
  if (overLimit.length > 0) {
    for (const { tier, filterLimitEndpoints } of groups
      .filter((_group, index) => insertions[index]!.stored)
      .flat())
      meterOf(tier).deliveries.dead_lettered += filterLimitEndpoints.length;
  }
  return insertions;
}

/** `unnest` pads a short array with nulls, so an unused column costs nothing. */
function optional<Row, Value>(rows: Row[], read: (row: Row) => Value | null | undefined): (Value | null)[] {
  const column = rows.map((row) => read(row) ?? null);
  return column.some((value) => value !== null) ? column : [];
}

function groupsWithDuplicateKeys(groups: EventToStore[][]): number[] {
  const seen = new Set<string>();
  return groups.flatMap((group, index) => {
    const keys = group.flatMap((event) => scopedIdempotencyKey(event) || []);
    if (keys.some((key) => seen.has(key))) return [index];
    for (const key of keys) seen.add(key);
    return [];
  });
}
