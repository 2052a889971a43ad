import { FILTER_LIMIT_EXCEEDED } from "@/lib/contract/schemas/delivery";
import type { ReplaySource } from "@/lib/contract/schemas/task";
import { sql, type Sql } from "@/lib/platform/database/database";
import { allOf } from "@/lib/features/common/bounded-scan";
import type { SearchPage, ReplaySelection, IdRange } from "@/lib/features/replays/replay-selection";
import { heldPeriod } from "@/lib/features/selections/sql/held-period";
import {
  DEAD_LETTERS,
  deadLetterMatches,
  deliveryMatches,
  hasSuccessfulAttempt,
  ownedBy,
} from "@/lib/features/selections/sql/matches";

const BATCH_SIZE = 2000;

const UNREPLAYED = sql`(SELECT * FROM ${DEAD_LETTERS} d WHERE NOT replayed)`;

/** Whether a user cancelled the delivery `d`, and its receiver still lacks the event. */
export const IS_UNDOABLE = sql`d.failure_reason = 'cancelled_by_user' AND d.replayed_by IS NULL
  AND NOT ${hasSuccessfulAttempt(sql`d.id`)}`;

const isInRange = (selection: ReplaySelection, { after, before }: IdRange) =>
  allOf([
    ownedBy(selection),
    sql`id > ${after}::uuid AND id < ${before}::uuid`,
    !!selection.deliveryIds && sql`id = ANY(${selection.deliveryIds}::uuid[])`,
  ]);

const hasEnabledEndpoint = ({ tenantId, resume = false }: ReplaySelection) => sql`s.endpoint_id NOT IN (
  SELECT id FROM endpoints WHERE ${allOf([
    ownedBy({ tenantId }),
    sql`(deleted_at IS NOT NULL OR disabled_reason IS NOT NULL AND NOT ${resume}::boolean)`,
  ])}
)`;

/**
 * A dismissed dead letter is replayed only if selected by id. An event that exceeded the filter limit may not match the
 * filter, so it is replayed only if selected by id or by cause.
 */
const isWanted = (selection: ReplaySelection) =>
  allOf([
    !selection.deliveryIds && sql`s.dismissed_at IS NULL`,
    !selection.deliveryIds && !selection.cause && sql`s.cause <> ${FILTER_LIMIT_EXCEEDED}`,
    deadLetterMatches(selection),
  ]);

/** Counts the dead letters that `findDeliveries` would find, without its two lookups per row. */
export async function countDeadLetters(db: Sql, selection: ReplaySelection, range: IdRange): Promise<number> {
  const [counted] = await db.query<{ total: number }>(sql`
    SELECT count(*)::int AS total FROM ${UNREPLAYED} s
    WHERE ${isInRange(selection, range)} AND NOT erased AND ${hasEnabledEndpoint(selection)} AND ${isWanted(selection)}`);
  return counted!.total;
}

/** Scans one batch of dead letters or deliveries, oldest first. */
export async function findDeliveries(
  db: Sql,
  source: Exclude<ReplaySource, "backfill">,
  selection: ReplaySelection,
  range: IdRange,
): Promise<SearchPage> {
  // An event that an earlier replay delivered a second time is still sent only once.
  const isLastDelivered = sql`(d.replay_of IS NULL AND d.replayed_by IS NULL OR NOT EXISTS (
    SELECT FROM deliveries later WHERE later.event_id = d.event_id AND later.endpoint_id = d.endpoint_id
      AND later.status = 'delivered' AND later.id > d.id AND later.id < ${range.before}::uuid OFFSET 0
  ))`;
  const inHistory = {
    rows: sql`deliveries`,
    matches: sql`s.status = ${source}::delivery_status AND ${deliveryMatches(selection)}`,
  };
  const period = heldPeriod(selection);
  const { rows, matches, wanted } = {
    dead_lettered: { rows: UNREPLAYED, matches: isWanted(selection), wanted: sql`true` },
    delivered: { ...inHistory, wanted: isLastDelivered },
    cancelled: {
      ...inHistory,
      matches: sql`${period.matches} AND ${inHistory.matches}`,
      wanted: IS_UNDOABLE,
    },
  }[source];
  const scanRange = source === "cancelled" ? { ...range, before: period.lt } : range;

  // OFFSET forces a lookup by id for each join, even if the planner's statistics are stale.
  const [found] = await db.query<{ items: SearchPage["items"] | null; last: string | null }>(sql`
    WITH scanned AS MATERIALIZED (
      SELECT * FROM ${rows} r
      WHERE ${isInRange(selection, scanRange)}
      ORDER BY id LIMIT ${BATCH_SIZE}::int
    )
    SELECT (SELECT id FROM scanned ORDER BY id OFFSET ${BATCH_SIZE - 1}::int) AS last, (
      SELECT json_agg(json_build_object(
        'source', ${source}::text, 'sourceId', d.id, 'endpointId', d.endpoint_id, 'eventId', d.event_id,
        'tenantId', d.tenant_id, 'orderingKey', e.ordering_key, 'sequence', e.sequence
      ))
      FROM (SELECT id FROM scanned s WHERE ${hasEnabledEndpoint(selection)} AND ${matches} OFFSET 0) s,
        LATERAL (SELECT * FROM deliveries d WHERE d.id = s.id AND ${wanted} OFFSET 0) d,
        LATERAL (SELECT ordering_key, sequence FROM events WHERE id = d.event_id AND data IS NOT NULL OFFSET 0) e
    ) AS items`);
  return { items: found!.items ?? [], overFilterLimit: [], stoppedAt: found!.last ?? undefined };
}
