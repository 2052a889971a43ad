import { DRAINING } from "@/lib/engine/policy/balance";
import type { Layout } from "@/lib/engine/policy/placement";
import { millisecondsOf } from "@/lib/engine/sql/fragments";
import { sql, type Sql } from "@/lib/infra/database/database";

export interface PoolWorker {
  /** Its lease's. */
  id: string;
  pool: string;
  silentMs: number;
  expired: boolean;
}

export interface StaffedLayout extends Layout {
  /** Without those that are stopping. */
  workers: PoolWorker[];
}

/**
 * A pool is live until its last lease is revoked, not merely expired: after a database outage every lease has
 * expired, and no tenant should move for that.
 */
export async function readLayout(db: Sql): Promise<StaffedLayout> {
  type Row = Pick<StaffedLayout, "workers" | "canary"> & { fallbacks: [string, string | null][] };
  const [row] = await db.query<Row>(sql`
    SELECT to_json(ARRAY(
      SELECT json_build_object('id', id, 'pool', pool, 'expired', expires_at < now(),
        'silentMs', ${millisecondsOf(sql`now() - renewed_at`)})
      FROM leases WHERE busy_lanes < ${DRAINING}::int
    )) AS workers, to_json(ARRAY(SELECT json_build_array(name, fallback) FROM pools)) AS fallbacks, (
      SELECT json_build_object('pool', pool, 'tiers', tiers) FROM canary WHERE handed_back_at IS NULL
    ) AS canary`);
  const { workers, fallbacks, canary } = row!;
  return { workers, canary, fallbacks: new Map(fallbacks), live: new Set(workers.map(({ pool }) => pool)) };
}
