import { sql, type Database, type Sql } from "@/lib/platform/database/database";
import { millisecondsOf } from "./fragments";

export interface PeerWorker {
  id: string;
  busyLanes: number;
  silentMs: number;
  expired: boolean;
}

const expiryIn = (leaseMs: number) => sql`now() + ${leaseMs}::int * interval '1 ms'`;

export async function insertLease(
  db: Sql,
  id: string,
  workerName: string,
  pool: string,
  leaseMs: number,
): Promise<void> {
  await db.query(sql`
    INSERT INTO leases (id, worker_name, pool, expires_at)
    VALUES (${id}::uuid, ${workerName}, ${pool}, ${expiryIn(leaseMs)})`);
}

/** Returns the other workers, or null if the lease was revoked. An expired lease that still exists keeps its lanes. */
export async function renewLease(
  db: Sql,
  id: string,
  leaseMs: number,
  busyLanes: number,
): Promise<PeerWorker[] | null> {
  const [row] = await db.query<{ peers: PeerWorker[] | null }>(sql`
    UPDATE leases SET renewed_at = now(), expires_at = ${expiryIn(leaseMs)}, busy_lanes = ${busyLanes}::int
    WHERE id = ${id}::uuid
    RETURNING (
      SELECT json_agg(json_build_object('id', id, 'busyLanes', busy_lanes, 'expired', expires_at < now(),
        'silentMs', ${millisecondsOf(sql`now() - renewed_at`)}))
      FROM leases other WHERE other.id <> leases.id
    ) AS peers`);
  return row ? (row.peers ?? []) : null;
}

/** Revokes one lease, or else all that have expired, and returns the lanes that this frees. */
export function revokeLeases(db: Database, id?: string): Promise<string[]> {
  return db.transaction(async (transaction) => {
    const which = id ? sql`id = ${id}::uuid` : sql`expires_at < now()`;
    const revoked = await transaction.query<{ id: string }>(
      sql`DELETE FROM leases WHERE ${which} RETURNING id`,
    );
    if (revoked.length === 0) return [];
    // A separate statement, so that it sees lanes that were being acquired while the one above waited.
    const freed = await transaction.query<{ endpoint_id: string }>(sql`
      UPDATE lanes SET lease_id = NULL, orphaned = true, wake_at = now()
      WHERE lease_id = ANY(${revoked.map((lease) => lease.id)}::uuid[]) RETURNING endpoint_id`);
    return freed.map((lane) => lane.endpoint_id);
  });
}
