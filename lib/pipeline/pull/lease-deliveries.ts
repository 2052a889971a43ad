import { withoutHeld } from "@/lib/pipeline/delivery/holds/without-held";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import { compact } from "@/lib/pipeline/delivery/sql/compact";
import { parkBlocked } from "@/lib/pipeline/delivery/sql/park-blocked";
import type { Sql } from "@/lib/platform/database/database";
import { findDueDeliveries, insertPullLeases, PULL_SCAN_LIMIT, type PullLease } from "./sql/pull-leases";

export const MAX_PULL_BYTES = 4 * 1024 * 1024;

interface LeaseOptions {
  limit: number;
  leaseMs: number;
  compaction: boolean;
  mayBeHeld: boolean;
}

/**
 * Leases the front of a locked endpoint's queue, and parks deliveries that must wait for a hold or their ordering group.
 * `cleared` means that deliveries were cancelled or the scan limit was reached, so another query may find more.
 */
export async function leaseDeliveries(
  transaction: Sql,
  lane: string,
  { limit, leaseMs, compaction, mayBeHeld }: LeaseOptions,
): Promise<{ leases: PullLease[]; cleared: boolean }> {
  const unheld = async (rows: ClaimedDelivery[]) =>
    mayBeHeld && rows.length > 0 ? (await withoutHeld(transaction, [rows]))[0]! : rows;
  const due = await findDueDeliveries(transaction, lane);
  const front = frontOf(await unheld(due), limit);
  const { rows: compacted, cancelled } = compaction
    ? await compact(transaction, lane, front, [])
    : { rows: front, cancelled: false };
  const rows = cancelled ? await unheld(compacted) : compacted;

  const blocked = new Map<string, number>();
  for (const { chain, position } of rows.filter((row) => row.blocked))
    blocked.set(chain!, Math.min(position, blocked.get(chain!) ?? Infinity));
  const toPark = [...blocked].map(([chain, position]) => ({ lane, chain, position }));
  if (toPark.length > 0) await parkBlocked(transaction, null, toPark);

  const unblocked = frontOf(rows, limit).filter((row) => !row.blocked);
  return {
    leases: unblocked.length > 0 ? await insertPullLeases(transaction, unblocked, leaseMs) : [],
    cleared: cancelled || due.length === PULL_SCAN_LIMIT,
  };
}

/** The rows up to the last unblocked delivery that fits in a response. */
function frontOf(rows: ClaimedDelivery[], limit: number): ClaimedDelivery[] {
  let [count, bytes] = [0, 0];
  const end = rows.findIndex(
    (row) => !row.blocked && (++count > limit || (bytes += row.sizeBytes) > MAX_PULL_BYTES),
  );
  return end < 0 ? rows : rows.slice(0, end);
}
