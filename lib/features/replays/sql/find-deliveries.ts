import { FILTER_LIMIT_EXCEEDED } from "@/lib/contract/schemas/delivery";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { SearchPage, ReplaySelection, IdRange } from "@/lib/features/replays/replay-selection";

const BATCH_SIZE = 2000;

const DEAD_LETTERS = sql`(SELECT delivery_id AS id, * FROM dead_letters WHERE NOT replayed)`;

const isInRange = ({ tenantId, endpointId, deliveryIds }: ReplaySelection, { after, before }: IdRange) => sql`
  ${endpointId ? sql`endpoint_id = ${endpointId}::uuid` : sql`tenant_id = ${tenantId}::int`}
  AND id > ${after}::uuid AND id < ${before}::uuid
  AND ${deliveryIds ? sql`id = ANY(${deliveryIds}::uuid[])` : sql`true`}`;

const enabledEndpointsOf = ({ tenantId, resume = false }: ReplaySelection) => sql`ARRAY(
  SELECT id FROM endpoints
  WHERE tenant_id = ${tenantId}::int AND deleted_at IS NULL AND (disabled_reason IS NULL OR ${resume}::boolean)
)`;

/**
 * A dismissed dead letter is replayed only if selected by id. An event that exceeded the filter limit may not match the
 * filter, so it is replayed only if selected by id or by cause.
 */
function isWanted({ cause, deliveryIds }: ReplaySelection) {
  if (deliveryIds) return cause ? sql`s.cause = ${cause}` : sql`true`;
  return sql`s.dismissed_at IS NULL AND ${cause ? sql`s.cause = ${cause}` : sql`s.cause <> ${FILTER_LIMIT_EXCEEDED}`}`;
}

/** Counts the dead letters that `findDeliveries` would find, without its two lookups per row. */
export async function countDeadLetters(db: Sql, selection: ReplaySelection, range: IdRange): Promise<number> {
  const { eventType } = selection;
  const [counted] = await db.query<{ total: number }>(sql`
    SELECT count(*)::int AS total FROM ${DEAD_LETTERS} s
    WHERE ${isInRange(selection, range)} AND NOT erased AND endpoint_id = ANY(${enabledEndpointsOf(selection)})
      AND event_type = coalesce(${eventType}::text, event_type) AND ${isWanted(selection)}`);
  return counted!.total;
}

/** Scans one batch of dead letters or deliveries, oldest first. */
export async function findDeliveries(
  db: Sql,
  source: "dead_lettered" | "delivered",
  selection: ReplaySelection,
  range: IdRange,
): Promise<SearchPage> {
  const { eventType } = selection;
  // An event that an earlier replay delivered a second time is still sent only once.
  const isLastDelivered = sql`d.status = 'delivered' AND (d.replay_of IS NULL AND d.replayed_by IS NULL OR NOT EXISTS (
    SELECT FROM deliveries later WHERE later.event_id = d.event_id AND later.endpoint_id = d.endpoint_id
      AND later.status = 'delivered' AND later.id > d.id AND later.id < ${range.before}::uuid OFFSET 0
  ))`;
  const rows = source === "delivered" ? sql`deliveries` : DEAD_LETTERS;
  const wanted = source === "delivered" ? isLastDelivered : isWanted(selection);

  // OFFSET forces a lookup by id for each join, even if the planner's statistics are stale.
  const [found] = await db.query<{ items: SearchPage["items"] | null; last: string | null }>(sql`
    WITH scanned AS MATERIALIZED (
      SELECT * FROM ${rows} r
      WHERE ${isInRange(selection, range)}
      ORDER BY id LIMIT ${BATCH_SIZE}::int
    )
    SELECT (SELECT id FROM scanned ORDER BY id OFFSET ${BATCH_SIZE - 1}::int) AS last, (
      SELECT json_agg(json_build_object(
        'source', ${source}::text, 'sourceId', d.id, 'endpointId', d.endpoint_id, 'eventId', d.event_id,
        'orderingKey', e.ordering_key, 'sequence', e.sequence
      ))
      FROM scanned s,
        LATERAL (SELECT * FROM deliveries d WHERE d.id = s.id AND ${wanted} OFFSET 0) d,
        LATERAL (SELECT ordering_key, sequence FROM events WHERE id = d.event_id AND data IS NOT NULL OFFSET 0) e
      WHERE d.event_type = coalesce(${eventType}::text, d.event_type) AND d.endpoint_id = ANY(${enabledEndpointsOf(selection)})
    ) AS items`);
  return { items: found!.items ?? [], overFilterLimit: [], stoppedAt: found!.last ?? undefined };
}
