import { sql, type Sql } from "@/lib/platform/database/database";
import { rowsInWindow } from "@/lib/features/common/bounded-scan";
import type { ResolvedSelection } from "@/lib/features/selections/resolve";
import { heldPeriod } from "@/lib/features/selections/sql/held-period";
import { deliveryMatches, ownedBy } from "@/lib/features/selections/sql/matches";
import { pendingDeliveriesOf } from "@/lib/features/selections/sql/pending";

const BATCH_SIZE = 2000;

interface Batch {
  deliveryIds: string[];
  endpointIds: string[];
  /** The oldest id that was scanned, if there may be more. */
  last: string | null;
}

/**
 * Scans one batch of pending deliveries, newest first. An ordering group is then cancelled from its end, so that
 * no batch unblocks a delivery that the next batch would cancel.
 */
export async function findPending(db: Sql, selection: ResolvedSelection, before?: string): Promise<Batch> {
  const { gte, lt, matches: isInPeriod } = heldPeriod(selection);
  const window = { gte, lt: before ?? lt, size: BATCH_SIZE };
  const from = await pendingDeliveriesOf(db, selection);
  const [batch] = await db.query<Batch>(sql`
    WITH scanned AS MATERIALIZED (${rowsInWindow(window, from, [ownedBy(selection)])})
    SELECT coalesce(array_agg(id::text), '{}') AS "deliveryIds",
      coalesce(array_agg(DISTINCT endpoint_id::text), '{}') AS "endpointIds",
      (SELECT id FROM scanned ORDER BY id DESC OFFSET ${BATCH_SIZE - 1}::int) AS last
    FROM scanned s WHERE ${isInPeriod} AND ${deliveryMatches(selection)}`);
  return batch!;
}
