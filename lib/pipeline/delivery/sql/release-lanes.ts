import { storedLaneState, type LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { sql, type Sql } from "@/lib/platform/database/database";

export interface LaneRelease {
  lane: string;
  revision: number;
  state: LaneState;
  /** When the lane can send the deliveries that are already due. Null if none is due. */
  wakeInMs: number | null;
}

/** A revision that the owner has not seen makes the lane due at once. */
export async function releaseLanes(db: Sql, leaseId: string, releases: LaneRelease[]): Promise<void> {
  const byLane = Object.fromEntries(
    releases.map(({ lane, state, ...release }) => [lane, { ...release, state: storedLaneState(state) }]),
  );
  await db.query(sql`
    UPDATE lanes l SET lease_id = NULL, orphaned = false, (state, wake_at) = (
      SELECT r.state, CASE WHEN r.revision = l.revision THEN now() + r."wakeInMs" * interval '1 ms' ELSE now() END
      FROM jsonb_to_record(${JSON.stringify(byLane)}::jsonb -> l.endpoint_id::text)
        AS r(revision int, state jsonb, "wakeInMs" float8)
    )
    WHERE endpoint_id = ANY(${Object.keys(byLane)}::uuid[]) AND lease_id = ${leaseId}::uuid`);
}
