import { holdOf } from "@/lib/pipeline/delivery/holds/match";
import { IS_LEASED } from "@/lib/pipeline/pull/sql/pull-leases";
import { sql, type Sql } from "@/lib/platform/database/database";
import { CLAIMED_ROW, parseClaimedRow, type ClaimedDelivery, type ClaimedRow } from "./claim";
import { cancelDeliveries } from "./end-deliveries";

const PAGE = 2000;
/**
 * This many deliveries at the front of each ordering group are certain not to be superseded, and so can share a batch.
 */
export const COMPACTION_WINDOW = 100;
/** More than the window, which could otherwise fill a page with one event of each type. */
const MIN_ROWS_PER_GROUP = 2 * COMPACTION_WINDOW;
const PAGES_PER_TRANSACTION = 5;

/**
 * Cancels the superseded deliveries in the ordering groups of `rows`, which are about to be sent or parked.
 *
 * A group that lost deliveries is returned as its new first delivery, in the position of the old one. At the back of
 * the queue, a busy key's newest event would always be superseded before its turn. A group that is too long to finish
 * is left out.
 */
export async function compact(
  transaction: Sql,
  lane: string,
  rows: ClaimedDelivery[],
  claimed: number[],
): Promise<{ rows: ClaimedDelivery[]; cancelled: boolean }> {
  const shortened = new Set<string>();
  let unfinished = new Set(rows.flatMap(({ chain }) => chain ?? []));
  for (let page = 0; page < PAGES_PER_TRANSACTION && unfinished.size > 0; page++) {
    const superseded = await findSuperseded(transaction, lane, [...unfinished], claimed);
    const deliveryIds = superseded.map(({ id }) => id);
    if (deliveryIds.length > 0) await cancelDeliveries(transaction, { deliveryIds }, "superseded");
    unfinished = new Set(superseded.map(({ chain }) => chain));
    for (const chain of unfinished) shortened.add(chain);
  }
  if (shortened.size === 0) return { rows, cancelled: false };

  const finished = [...shortened].filter((chain) => !unfinished.has(chain));
  const firstByGroup = new Map(
    (await findFirstOfGroups(transaction, lane, finished, claimed)).map((first) => [first.chain, first]),
  );
  const replaced = rows.flatMap((row) => {
    if (row.chain === null || !shortened.has(row.chain)) return row;
    const first = firstByGroup.get(row.chain);
    firstByGroup.delete(row.chain);
    return first ?? [];
  });
  return { rows: replaced, cancelled: true };
}

/**
 * Age is the key's sequence number, because a replay is queued behind newer events. A replay was requested, so it is
 * never superseded. A scheduled or held event is ignored until it can be sent, and so are the events that it blocks.
 * Only the event types in the window are read, so that other types cannot hide a newer event.
 */
function findSuperseded(db: Sql, lane: string, groups: string[], claimed: number[]) {
  const ofGroup = sql`FROM pending_deliveries WHERE endpoint_id = ${lane}::uuid AND chain = c.chain`;
  const frontTypes = sql`SELECT event_type ${ofGroup} ORDER BY position LIMIT ${COMPACTION_WINDOW}::int`;
  const isHeld = sql`(${holdOf(sql`h.tag = ANY(event.tags)`)} IS NOT NULL)`;
  return db.query<{ id: string; chain: string }>(sql`
    SELECT p.delivery_id AS id, c.chain FROM unnest(${groups}::text[]) AS c(chain), LATERAL (
      SELECT delivery_id, position, sequence < max(sequence) OVER (PARTITION BY ordering_key, event_type) AS outdated
      FROM (
        SELECT *, every(coalesce(deliver_at <= now(), true) AND NOT ${isHeld}) OVER (ORDER BY position) AS is_due
        FROM (
          SELECT * ${ofGroup} AND (event_type = ANY(ARRAY(${frontTypes})) OR due_at > now() OR hold_id IS NOT NULL)
          ORDER BY position LIMIT ${Math.max(Math.ceil(PAGE / groups.length), MIN_ROWS_PER_GROUP)}::int
        ) p, LATERAL (SELECT ordering_key, sequence, deliver_at, tags FROM events WHERE id = p.event_id LIMIT 1) event
      ) waiting
      WHERE is_due
    ) p
    WHERE outdated AND position <> ALL(${claimed}::bigint[]) AND NOT ${IS_LEASED}
      AND (SELECT replay_of IS NULL FROM deliveries WHERE id = p.delivery_id)`);
}

/** Returns only due deliveries. Unparking has just rounded their due time, perhaps upward. */
async function findFirstOfGroups(
  db: Sql,
  lane: string,
  groups: string[],
  claimed: number[],
): Promise<ClaimedDelivery[]> {
  const rows = await db.query<{ row: ClaimedRow }>(sql`
    SELECT ${CLAIMED_ROW} AS row FROM unnest(${groups}::text[]) AS c(name), LATERAL (
      SELECT * FROM pending_deliveries WHERE endpoint_id = ${lane}::uuid AND chain = c.name ORDER BY position LIMIT 1
    ) p
    WHERE due_at <= now() + interval '1 ms' AND position <> ALL(${claimed}::bigint[]) AND NOT ${IS_LEASED}`);
  return rows.map(({ row }) => parseClaimedRow(row));
}
