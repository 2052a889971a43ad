import { newUuid } from "@/lib/contract/ids";
import {
  CLAIMED_ROW,
  parseClaimedRow,
  type ClaimedDelivery,
  type ClaimedRow,
} from "@/lib/pipeline/delivery/sql/claim";
import { IS_BLOCKED, NOW, uuidArray } from "@/lib/pipeline/delivery/sql/fragments";
import type { Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";

export const PULL_SCAN_LIMIT = 256;
/** Should the endpoint be switched to push, a leased delivery is not sent before its lease has been settled. */
const SETTLING = sql`interval '10 s'`;
const REVIVAL_PAGE = 2000;

/** A delivery that a receiver has pulled and not yet acknowledged. */
export interface PullLease {
  attemptId: string;
  delivery: ClaimedDelivery;
  /** Null until it has been signed. */
  handed: Handed | null;
}

/** What the log will need of what the receiver got. */
interface Handed extends Pick<Attempt, "ownHeaders" | "format"> {
  deliverAt: number | null;
  /** A transformation's result, in Base64. */
  body: string | undefined;
}

/** Of the pending delivery `p`. */
export const IS_LEASED = sql`EXISTS (SELECT FROM pull_leases WHERE delivery_id = p.delivery_id)`;

/** Of the pending delivery `p`. It finds what the queue does not show: one ahead of it that was cancelled under lease. */
const CHAIN_IS_LEASED = sql`EXISTS (SELECT FROM pull_leases WHERE endpoint_id = p.endpoint_id AND chain = p.chain)`;

/** Of the endpoint `e`. While `rechain` is set, a worker may still have requests in flight. */
const IS_OPEN = sql`(NOT e.paused AND (SELECT status <> 'suspended' FROM tenants WHERE id = e.tenant_id)
  AND NOT (SELECT rechain FROM lanes WHERE endpoint_id = e.id))`;

/** A chain's head is left out while it waits for a lease, since nothing can be parked with no delivery before it. */
const dueOn = (lane: Statement, most: number) => sql`
  SELECT p.* FROM unnest('{false,true}'::boolean[]) AS t(is_retry), LATERAL (
    SELECT * FROM pending_deliveries p
    WHERE p.endpoint_id = ${lane} AND p.parked = false AND p.is_retry = t.is_retry AND p.due_at <= now()
      AND NOT ${IS_LEASED} AND (NOT ${CHAIN_IS_LEASED} OR ${IS_BLOCKED})
    ORDER BY due_at, position LIMIT ${most}::int
  ) p`;

/** The front of the queue, with those that must wait for their chain marked as blocked. */
export async function findDueDeliveries(db: Sql, lane: string): Promise<ClaimedDelivery[]> {
  const rows = await db.query<{ row: ClaimedRow }>(sql`
    SELECT ${CLAIMED_ROW} AS row
    FROM (${dueOn(sql`${lane}::uuid`, PULL_SCAN_LIMIT)} ORDER BY due_at, position LIMIT ${PULL_SCAN_LIMIT}::int) p
    WHERE (SELECT ${IS_OPEN} FROM endpoints e WHERE id = ${lane}::uuid)
    ORDER BY due_at, position`);
  return rows.map(({ row }) => parseClaimedRow(row));
}

/** Those of the lanes on which a pull may now bring something, or be refused. */
export async function findPullableLanes(db: Sql, lanes: string[]): Promise<string[]> {
  const rows = await db.query<{ id: string }>(sql`
    SELECT id FROM endpoints e WHERE id = ANY(${uuidArray(lanes)}) AND (
      kind <> 'pull' OR deleted_at IS NOT NULL OR disabled_reason IS NOT NULL
      OR (${IS_OPEN} AND EXISTS (${dueOn(sql`e.id`, 1)}))
    )`);
  return rows.map(({ id }) => id);
}

const expiryIn = (leaseMs: number) => sql`clock_timestamp() + ${leaseMs}::float8 * interval '1 ms'`;

/** Leaves out any that has just been cancelled, or whose chain has a lease. */
export async function insertPullLeases(
  db: Sql,
  deliveries: ClaimedDelivery[],
  leaseMs: number,
): Promise<PullLease[]> {
  const leases = deliveries.map((delivery) => ({ attemptId: newUuid(), delivery, handed: null }));
  const byId = Object.fromEntries(leases.map((lease) => [lease.delivery.deliveryId, lease]));
  const expiry = expiryIn(leaseMs);
  const rows = await db.query<{ id: string }>(sql`
    WITH taken AS (
      UPDATE pending_deliveries p SET due_at = ${expiry} + ${SETTLING}
      WHERE delivery_id = ANY(${uuidArray(Object.keys(byId))}) AND NOT ${CHAIN_IS_LEASED}
      RETURNING delivery_id, endpoint_id, chain, ${JSON.stringify(byId)}::jsonb -> delivery_id::text AS lease
    )
    INSERT INTO pull_leases (delivery_id, endpoint_id, chain, expires_at, attempt_id, delivery)
    SELECT delivery_id, endpoint_id, chain, ${expiry}, (lease ->> 'attemptId')::uuid, lease -> 'delivery' FROM taken
    RETURNING delivery_id AS id`);
  return onlyAmong(rows, leases);
}

/** Not a later lease of the same delivery. */
export const matchesLeases = (leases: PullLease[]) => sql`
  delivery_id = ANY(${uuidArray(leases.map(({ delivery }) => delivery.deliveryId))})
  AND attempt_id = ANY(${uuidArray(leases.map(({ attemptId }) => attemptId))})`;

/** Counts the leases from now that they are signed, and gives those that have not ended or been cancelled meanwhile. */
export async function startPullLeases(db: Sql, leases: PullLease[], leaseMs: number): Promise<PullLease[]> {
  const byId = Object.fromEntries(leases.map(({ attemptId, handed }) => [attemptId, handed]));
  const rows = await db.query<{ id: string }>(sql`
    UPDATE pull_leases l SET expires_at = ${expiryIn(leaseMs)}, handed = ${JSON.stringify(byId)}::jsonb -> attempt_id::text
    WHERE ${matchesLeases(leases)} AND EXISTS (SELECT FROM pending_deliveries WHERE delivery_id = l.delivery_id)
    RETURNING delivery_id AS id`);
  return onlyAmong(rows, leases);
}

function onlyAmong(rows: { id: string }[], leases: PullLease[]): PullLease[] {
  const ids = new Set(rows.map(({ id }) => id));
  return leases.filter(({ delivery }) => ids.has(delivery.deliveryId));
}

/** For what never reached the receiver: each is back in its place, with no attempt made. */
export async function releasePullLeases(db: Sql, which: Statement): Promise<void> {
  await db.query(sql`
    WITH dropped AS (DELETE FROM pull_leases WHERE ${which} RETURNING delivery_id, delivery)
    UPDATE pending_deliveries p SET due_at = (
      SELECT to_timestamp((delivery ->> 'dueAt')::float8 / 1000) FROM dropped WHERE delivery_id = p.delivery_id
    )
    WHERE delivery_id = ANY(ARRAY(SELECT delivery_id FROM dropped))`);
}

/**
 * Removes leases, and gives each with its delivery as it is now, since the ordering may have changed meanwhile.
 * The deliveries stay locked, so that no follower is parked behind one without the next statement seeing it.
 */
export async function removePullLeases(
  transaction: Sql,
  lane: string,
  which: Statement,
): Promise<PullLease[]> {
  const rows = await transaction.query<PullLease & { current: ClaimedRow | null }>(sql`
    DELETE FROM pull_leases l WHERE endpoint_id = ${lane}::uuid AND ${which}
    RETURNING attempt_id AS "attemptId", delivery, handed,
      (SELECT ${CLAIMED_ROW} FROM pending_deliveries p WHERE p.delivery_id = l.delivery_id FOR UPDATE) AS current`);
  return rows.map(({ current, handed, ...lease }) =>
    // One that has ended may have been erased.
    current
      ? { ...lease, handed, delivery: parseClaimedRow(current) }
      : { ...lease, handed: handed && { ...handed, body: undefined } },
  );
}

/** After a switch between push and pull, no retry waits for the other way's failures. Each gets back the retry that this spends. */
export async function expediteRetriesAfterSwitch(db: Sql, lane: string): Promise<void> {
  for (let revived = REVIVAL_PAGE; revived === REVIVAL_PAGE;) {
    const rows = await db.query(sql`
      UPDATE pending_deliveries SET due_at = ${NOW}, retries_spent = greatest(retries_spent - 1, 0)
      WHERE (SELECT switched FROM lanes WHERE endpoint_id = ${lane}::uuid) AND delivery_id = ANY(ARRAY(
        SELECT delivery_id FROM pending_deliveries p
        WHERE endpoint_id = ${lane}::uuid AND parked IN (false, true) AND is_retry = true AND due_at > now()
          AND failed_at IS NOT NULL AND NOT ${IS_LEASED}
        LIMIT ${REVIVAL_PAGE}::int
      ))
      RETURNING 1`);
    revived = rows.length;
  }
}
