import { createdAt, publicId } from "@/lib/contract/ids";
import type { Hold as HoldResponse } from "@/lib/contract/schemas/hold";
import type { PendingSelection } from "@/lib/contract/schemas/selection";
import { holdMatches } from "@/lib/pipeline/delivery/holds/match";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { Hold } from "@/lib/platform/database/generated/client";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { hasExactTags } from "@/lib/features/events/sql/tags";

const counts = new SlowQueryCache<{ held: number }>();

export async function presentHold(db: Sql, hold: Hold): Promise<HoldResponse> {
  return {
    id: publicId("hld", hold.id),
    selection: hold.selection as PendingSelection,
    reason: hold.reason,
    ...(await counts.get(hold.id, () => countHeld(db, hold))),
    created_by: hold.createdBy,
    created_at: createdAt(hold.id),
  };
}

/** Includes the deliveries that no worker has parked yet. The index of tags saves a lookup for each delivery. */
async function countHeld(db: Sql, { id, tag }: Hold): Promise<{ held: number }> {
  const hasTag =
    tag === null ? sql`true` : sql`p.event_id IN (SELECT id FROM events WHERE ${hasExactTags([tag])})`;
  const [counted] = await db.query<{ held: number }>(sql`
    SELECT count(*)::int AS held FROM holds h, pending_deliveries p
    WHERE h.id = ${id}::uuid AND ${holdMatches(sql`true`)} AND ${hasTag}`);
  return counted!;
}
