import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { sql, type Sql } from "@/lib/platform/database/database";

export interface LaneRelease {
  lane: string;
  revision: number;
  state: LaneState;
  /** When it can send again what is due already. Null if nothing is. */
  wakeInMs: number | null;
}

/** A change that the holder has not seen makes the lane due at once, whatever the holder thought. */
export async function releaseLanes(db: Sql, leaseId: string, releases: LaneRelease[]): Promise<void> {
  const byLane = Object.fromEntries(releases.map(({ lane, ...release }) => [lane, release]));
  await db.query(sql`
    UPDATE lanes l SET lease_id = NULL, orphaned = false, (state, wake_at) = (
      SELECT r.state, CASE WHEN r.revision = l.revision THEN now() + r."wakeInMs" * interval '1 ms' ELSE now() END
      FROM jsonb_to_record(${JSON.stringify(byLane)}::jsonb -> l.endpoint_id::text)
        AS r(revision int, state jsonb, "wakeInMs" float8)
    )
    WHERE endpoint_id = ANY(${Object.keys(byLane)}::uuid[]) AND lease_id = ${leaseId}::uuid`);
}
