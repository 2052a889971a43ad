import { DRAINING_BUSY_LANES } from "./load-balancing";
import type { PoolLayout } from "./pool-assignment";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql } from "@/lib/platform/database/database";

export interface PoolWorker {
  /** The id of the worker's lease. */
  id: string;
  pool: string;
  silentMs: number;
  expired: boolean;
}

export interface PoolLayoutWithWorkers extends PoolLayout {
  /** Excludes workers that are stopping. */
  workers: PoolWorker[];
}

/**
 * A pool is live until its last lease is revoked, not merely expired: after a database outage every lease has
 * expired, and no tenant should move for that.
 */
export async function readPoolLayout(db: Sql): Promise<PoolLayoutWithWorkers> {
  type Row = Pick<PoolLayoutWithWorkers, "workers" | "canary"> & { fallbacks: [string, string | null][] };
  const [row] = await db.query<Row>(sql`
    SELECT to_json(ARRAY(
      SELECT json_build_object('id', id, 'pool', pool, 'expired', expires_at < now(),
        'silentMs', ${millisecondsOf(sql`now() - renewed_at`)})
      FROM leases WHERE busy_lanes < ${DRAINING_BUSY_LANES}::int
    )) AS workers, to_json(ARRAY(SELECT json_build_array(name, fallback) FROM pools)) AS fallbacks, (
      SELECT json_build_object('pool', pool, 'tiers', tiers) FROM canary WHERE handed_back_at IS NULL
    ) AS canary`);
  const { workers, fallbacks, canary } = row!;
  return { workers, canary, fallbacks: new Map(fallbacks), live: new Set(workers.map(({ pool }) => pool)) };
}
