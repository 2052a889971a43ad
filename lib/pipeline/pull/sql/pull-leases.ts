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
/** If the endpoint is switched to push, a leased delivery must not be sent before its expired lease is recorded. */
const EXPIRY_GRACE = sql`interval '10 s'`;
const EXPEDITE_BATCH_SIZE = 2000;

/** A delivery that a receiver has pulled and not yet acknowledged. */
export interface PullLease {
  attemptId: string;
  delivery: ClaimedDelivery;
  /** Null until it has been signed. */
  handed: SignedDelivery | null;
}

/** What the attempt log needs to reconstruct what the receiver got. */
interface SignedDelivery extends Pick<Attempt, "ownHeaders" | "format"> {
  deliverAt: number | null;
  /** A transformation's result, in Base64. */
  body: string | undefined;
}

/** For the pending delivery `p`. */
export const IS_LEASED = sql`EXISTS (SELECT FROM pull_leases WHERE delivery_id = p.delivery_id)`;

/** For the pending delivery `p`. Also finds a delivery that left the queue by being cancelled while leased. */
const GROUP_IS_LEASED = sql`EXISTS (SELECT FROM pull_leases WHERE endpoint_id = p.endpoint_id AND chain = p.chain)`;

/** For the endpoint `e`. While `rechain` is set, a worker may still have requests in flight. */
const IS_PULLABLE = sql`(NOT e.paused AND (SELECT status <> 'suspended' FROM tenants WHERE id = e.tenant_id)
  AND NOT (SELECT rechain FROM lanes WHERE endpoint_id = e.id))`;

/** Omits a leased ordering group's first delivery, since a delivery can be parked only behind another. */
const dueOn = (lane: Statement, limit: number) => sql`
  SELECT p.* FROM unnest('{false,true}'::boolean[]) AS t(is_retry), LATERAL (
    SELECT * FROM pending_deliveries p
    WHERE p.endpoint_id = ${lane} AND p.parked = false AND p.is_retry = t.is_retry AND p.due_at <= now()
      AND NOT ${IS_LEASED} AND (NOT ${GROUP_IS_LEASED} OR ${IS_BLOCKED})
    ORDER BY due_at, position LIMIT ${limit}::int
  ) p`;

/** The front of the queue, with deliveries that must wait for their ordering group marked as blocked. */
export async function findDueDeliveries(db: Sql, lane: string): Promise<ClaimedDelivery[]> {
  const rows = await db.query<{ row: ClaimedRow }>(sql`
    SELECT ${CLAIMED_ROW} AS row
    FROM (${dueOn(sql`${lane}::uuid`, PULL_SCAN_LIMIT)} ORDER BY due_at, position LIMIT ${PULL_SCAN_LIMIT}::int) p
    WHERE (SELECT ${IS_PULLABLE} FROM endpoints e WHERE id = ${lane}::uuid)
    ORDER BY due_at, position`);
  return rows.map(({ row }) => parseClaimedRow(row));
}

/** The lanes on which a pull may now return deliveries or an error. */
export async function findPullableLanes(db: Sql, lanes: string[]): Promise<string[]> {
  const rows = await db.query<{ id: string }>(sql`
    SELECT id FROM endpoints e WHERE id = ANY(${uuidArray(lanes)}) AND (
      kind <> 'pull' OR deleted_at IS NOT NULL OR disabled_reason IS NOT NULL
      OR (${IS_PULLABLE} AND EXISTS (${dueOn(sql`e.id`, 1)}))
    )`);
  return rows.map(({ id }) => id);
}

const expiryIn = (leaseMs: number) => sql`clock_timestamp() + ${leaseMs}::float8 * interval '1 ms'`;

/** Skips a delivery that has just been cancelled, or whose ordering group has a lease. */
export async function insertPullLeases(
  db: Sql,
  deliveries: ClaimedDelivery[],
  leaseMs: number,
): Promise<PullLease[]> {
  const leases = deliveries.map((delivery) => ({ attemptId: newUuid(), delivery, handed: null }));
  const byId = Object.fromEntries(leases.map((lease) => [lease.delivery.deliveryId, lease]));
  const expiry = expiryIn(leaseMs);
  const rows = await db.query<{ id: string }>(sql`
    WITH leased AS (
      UPDATE pending_deliveries p SET due_at = ${expiry} + ${EXPIRY_GRACE}
      WHERE delivery_id = ANY(${uuidArray(Object.keys(byId))}) AND NOT ${GROUP_IS_LEASED}
      RETURNING delivery_id, endpoint_id, chain, ${JSON.stringify(byId)}::jsonb -> delivery_id::text AS lease
    )
    INSERT INTO pull_leases (delivery_id, endpoint_id, chain, expires_at, attempt_id, delivery)
    SELECT delivery_id, endpoint_id, chain, ${expiry}, (lease ->> 'attemptId')::uuid, lease -> 'delivery' FROM leased
    RETURNING delivery_id AS id`);
  return onlyAmong(rows, leases);
}

/** Does not match a later lease of the same delivery. */
export const matchesLeases = (leases: PullLease[]) => sql`
  delivery_id = ANY(${uuidArray(leases.map(({ delivery }) => delivery.deliveryId))})
  AND attempt_id = ANY(${uuidArray(leases.map(({ attemptId }) => attemptId))})`;

/** Restarts the lease timers after signing, and returns the leases that have not ended or been cancelled meanwhile. */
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

/** For deliveries that never reached the receiver: each returns to its place in the queue, with no attempt recorded. */
export async function releasePullLeases(db: Sql, condition: Statement): Promise<void> {
  await db.query(sql`
    WITH dropped AS (DELETE FROM pull_leases WHERE ${condition} RETURNING delivery_id, delivery)
    UPDATE pending_deliveries p SET due_at = (
      SELECT to_timestamp((delivery ->> 'dueAt')::float8 / 1000) FROM dropped WHERE delivery_id = p.delivery_id
    )
    WHERE delivery_id = ANY(ARRAY(SELECT delivery_id FROM dropped))`);
}

/**
 * Removes leases, and returns each with its delivery as it is now, since the ordering may have changed meanwhile.
 * The deliveries stay locked, so that no later delivery is parked behind them without the next statement seeing it.
 */
export async function removePullLeases(
  transaction: Sql,
  lane: string,
  condition: Statement,
): Promise<PullLease[]> {
  const rows = await transaction.query<PullLease & { current: ClaimedRow | null }>(sql`
    DELETE FROM pull_leases l WHERE endpoint_id = ${lane}::uuid AND ${condition}
    RETURNING attempt_id AS "attemptId", delivery, handed,
      (SELECT ${CLAIMED_ROW} FROM pending_deliveries p WHERE p.delivery_id = l.delivery_id FOR UPDATE) AS current`);
  return rows.map(({ current, handed, ...lease }) =>
    // A delivery that has ended may have had its payload erased.
    current
      ? { ...lease, handed, delivery: parseClaimedRow(current) }
      : { ...lease, handed: handed && { ...handed, body: undefined } },
  );
}

/** After a switch between push and pull, earlier failures no longer delay retries. The retry used is refunded. */
export async function expediteRetriesAfterSwitch(db: Sql, lane: string): Promise<void> {
  for (let expedited = EXPEDITE_BATCH_SIZE; expedited === EXPEDITE_BATCH_SIZE;) {
    const rows = await db.query(sql`
      UPDATE pending_deliveries SET due_at = ${NOW}, retries_spent = greatest(retries_spent - 1, 0)
      WHERE (SELECT switched FROM lanes WHERE endpoint_id = ${lane}::uuid) AND delivery_id = ANY(ARRAY(
        SELECT delivery_id FROM pending_deliveries p
        WHERE endpoint_id = ${lane}::uuid AND parked IN (false, true) AND is_retry = true AND due_at > now()
          AND failed_at IS NOT NULL AND NOT ${IS_LEASED}
        LIMIT ${EXPEDITE_BATCH_SIZE}::int
      ))
      RETURNING 1`);
    expedited = rows.length;
  }
}
