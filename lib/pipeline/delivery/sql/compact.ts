import { IS_LEASED } from "@/lib/pipeline/pull/sql/pull-leases";
import { sql, type Sql } from "@/lib/platform/database/database";
import { CLAIMED_ROW, parseClaimedRow, type ClaimedDelivery, type ClaimedRow } from "./claim";
import { cancelDeliveries } from "./end-deliveries";

const PAGE = 2000;
/** How many at the front of each chain are sure not to be superseded afterwards, and so may leave together. */
export const COMPACTION_WINDOW = 100;
/** More than the front, which could otherwise fill a page with one of each type. */
const LEAST_PER_CHAIN = 2 * COMPACTION_WINDOW;
const PAGES_PER_TRANSACTION = 5;

/**
 * Cancels what is superseded in the chains of `rows`, which are about to be sent or parked. `held` are in flight.
 *
 * A chain that lost any is given back as its new head, in the place of the old one: at the back of the queue, the
 * newest of a busy key would be superseded before its turn came, for ever. One that is too long to finish is left out.
 */
export async function compact(
  transaction: Sql,
  lane: string,
  rows: ClaimedDelivery[],
  held: number[],
): Promise<{ rows: ClaimedDelivery[]; cancelled: boolean }> {
  const shortened = new Set<string>();
  let unfinished = new Set(rows.flatMap(({ chain }) => chain ?? []));
  for (let page = 0; page < PAGES_PER_TRANSACTION && unfinished.size > 0; page++) {
    const superseded = await findSuperseded(transaction, lane, [...unfinished], held);
    const deliveryIds = superseded.map(({ id }) => id);
    if (deliveryIds.length > 0) await cancelDeliveries(transaction, { deliveryIds }, "superseded");
    unfinished = new Set(superseded.map(({ chain }) => chain));
    for (const chain of unfinished) shortened.add(chain);
  }
  if (shortened.size === 0) return { rows, cancelled: false };

  const finished = [...shortened].filter((chain) => !unfinished.has(chain));
  const heads = new Map(
    (await findHeads(transaction, lane, finished, held)).map((head) => [head.chain, head]),
  );
  const replaced = rows.flatMap((row) => {
    if (row.chain === null || !shortened.has(row.chain)) return row;
    const head = heads.get(row.chain);
    heads.delete(row.chain);
    return head ?? [];
  });
  return { rows: replaced, cancelled: true };
}

/**
 * Age goes by the key's sequence, since a replay stands behind newer events. A replay was asked for, so it stays.
 * An event that is scheduled for later has no part in this until then, and nor have those that it holds up.
 * Only the types at the front are read, so that no number of others can hide a newer event of theirs.
 */
function findSuperseded(db: Sql, lane: string, chains: string[], held: number[]) {
  const ofChain = sql`FROM pending_deliveries WHERE endpoint_id = ${lane}::uuid AND chain = c.chain`;
  const frontTypes = sql`SELECT event_type ${ofChain} ORDER BY position LIMIT ${COMPACTION_WINDOW}::int`;
  return db.query<{ id: string; chain: string }>(sql`
    SELECT p.delivery_id AS id, c.chain FROM unnest(${chains}::text[]) AS c(chain), LATERAL (
      SELECT delivery_id, position, sequence < max(sequence) OVER (PARTITION BY ordering_key, event_type) AS outdated
      FROM (
        SELECT *, every(coalesce(deliver_at <= now(), true)) OVER (ORDER BY position) AS may_leave
        FROM (
          SELECT * ${ofChain} AND (event_type = ANY(ARRAY(${frontTypes})) OR due_at > now())
          ORDER BY position LIMIT ${Math.max(Math.ceil(PAGE / chains.length), LEAST_PER_CHAIN)}::int
        ) line, LATERAL (SELECT ordering_key, sequence, deliver_at FROM events WHERE id = line.event_id LIMIT 1) event
      ) waiting
      WHERE may_leave
    ) p
    WHERE outdated AND position <> ALL(${held}::bigint[]) AND NOT ${IS_LEASED}
      AND (SELECT replay_of IS NULL FROM deliveries WHERE id = p.delivery_id)`);
}

/** Those that may leave now. Unparking has just rounded their due time, perhaps upwards. */
async function findHeads(
  db: Sql,
  lane: string,
  chains: string[],
  held: number[],
): Promise<ClaimedDelivery[]> {
  const rows = await db.query<{ row: ClaimedRow }>(sql`
    SELECT ${CLAIMED_ROW} AS row FROM unnest(${chains}::text[]) AS c(name), LATERAL (
      SELECT * FROM pending_deliveries WHERE endpoint_id = ${lane}::uuid AND chain = c.name ORDER BY position LIMIT 1
    ) p
    WHERE due_at <= now() + interval '1 ms' AND position <> ALL(${held}::bigint[]) AND NOT ${IS_LEASED}`);
  return rows.map(({ row }) => parseClaimedRow(row));
}
