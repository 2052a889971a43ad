import { sql, type Sql } from "@/lib/platform/database/database";
import { leaseIsHeld } from "./fragments";

export interface BlockedGroup {
  lane: string;
  chain: string;
  /** The first position of the ordering group that a claim found blocked. */
  position: number;
}

/**
 * Moves blocked deliveries, and a page of the later deliveries of their ordering groups, out of the range that claims
 * scan. Their predecessor is locked meanwhile, so the statement that ends it will see them parked. If it has already
 * ended, nothing is parked. Unlike `NOT parked`, `IS NOT TRUE` matches no index, so the planner cannot choose to scan
 * every lane's rows.
 */
export async function parkBlocked(db: Sql, leaseId: string | null, blocked: BlockedGroup[]): Promise<void> {
  const inGroup = sql`p.endpoint_id = b.lane AND p.chain = b.chain`;
  await db.query(sql`
    UPDATE pending_deliveries SET parked = true
    WHERE parked IS NOT TRUE AND ${leaseIsHeld(leaseId)} AND delivery_id = ANY(ARRAY(
      SELECT later.delivery_id
      FROM unnest(
        ${blocked.map(({ lane }) => lane)}::uuid[],
        ${blocked.map(({ chain }) => chain)}::text[],
        ${blocked.map(({ position }) => position)}::bigint[]
      ) AS b(lane, chain, position),
      LATERAL (
        SELECT FROM pending_deliveries p WHERE ${inGroup} AND p.position < b.position
        ORDER BY position DESC LIMIT 1 FOR SHARE
      ) predecessor,
      LATERAL (
        SELECT delivery_id FROM pending_deliveries p WHERE ${inGroup} AND p.position >= b.position
        ORDER BY position LIMIT ${Math.ceil(5000 / blocked.length)}::int
      ) later
    ))`);
}
