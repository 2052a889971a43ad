import { sql, type Sql } from "@/lib/platform/database/database";
import { leaseIsHeld } from "./fragments";

export interface BlockedGroup {
  lane: string;
  chain: string;
  /** The first position of the chain that a claim found blocked. */
  position: number;
}

/**
 * Moves blocked deliveries out of the range that claims scan, with a page of whatever follows them in their chains.
 * The one before them is locked meanwhile, so whoever ends it will see them parked; if it has ended, nothing is.
 * Unlike `NOT parked`, `IS NOT TRUE` fits no index, so the planner cannot choose to walk every lane's rows for it.
 */
export async function parkBlocked(db: Sql, leaseId: string | null, blocked: BlockedGroup[]): Promise<void> {
  const inChain = sql`p.endpoint_id = b.lane AND p.chain = b.chain`;
  await db.query(sql`
    UPDATE pending_deliveries SET parked = true
    WHERE parked IS NOT TRUE AND ${leaseIsHeld(leaseId)} AND delivery_id = ANY(ARRAY(
      SELECT follower.delivery_id
      FROM unnest(
        ${blocked.map(({ lane }) => lane)}::uuid[],
        ${blocked.map(({ chain }) => chain)}::text[],
        ${blocked.map(({ position }) => position)}::bigint[]
      ) AS b(lane, chain, position),
      LATERAL (
        SELECT FROM pending_deliveries p WHERE ${inChain} AND p.position < b.position
        ORDER BY position DESC LIMIT 1 FOR SHARE
      ) predecessor,
      LATERAL (
        SELECT delivery_id FROM pending_deliveries p WHERE ${inChain} AND p.position >= b.position
        ORDER BY position LIMIT ${Math.ceil(5000 / blocked.length)}::int
      ) follower
    ))`);
}
