import { addNotices, type NewNotice } from "@/lib/engine/notices/store";
import { FAILING_TOO_LONG, noteSilence } from "@/lib/engine/policy/health";
import type { LaneState } from "@/lib/engine/policy/lane-state";
import { touchLanes } from "@/lib/engine/sql/touch-lanes";
import { sql, type Sql, type Statement, type Store } from "@/lib/infra/database/database";
import type { Runtime } from "@/lib/infra/runtime";

interface FailingLane {
  id: string;
  tenantId: number;
  state: LaneState;
}

/**
 * A lane's holder takes the steps towards auto-disable as attempts fail. This takes them for lanes that nobody holds,
 * whose next attempt is a day away or will never come.
 */
export async function warnOfSilentFailures({ db, queues }: Runtime, now: number): Promise<void> {
  for (const { id, state } of await findFailing(db, sql``)) {
    if (!noteSilence(state, now)) continue;
    queues.wakeLanes(await db.transaction((transaction) => takeStep(transaction, id, now)));
  }
}

/** Leaves out one that somebody may have mended since its last failure: the next attempt decides about that. */
const findFailing = (db: Sql, more: Statement) =>
  db.query<FailingLane>(sql`
    SELECT e.id, e.tenant_id AS "tenantId", l.state
    FROM lanes l JOIN endpoints e ON e.id = l.endpoint_id JOIN tenants t ON t.id = e.tenant_id
    WHERE l.state -> 'failingSince' IS NOT NULL AND (l.state -> 'mendsAtFailure')::int = l.mends
      AND l.lease_id IS NULL AND NOT e.paused AND t.status = 'active'
      AND e.deleted_at IS NULL AND e.disabled_reason IS NULL AND e.unverified_reason IS NULL ${more}`);

async function takeStep(transaction: Store, id: string, now: number): Promise<string[]> {
  const [lane] = await findFailing(
    transaction,
    sql`AND l.endpoint_id = ${id}::uuid FOR NO KEY UPDATE OF l, e SKIP LOCKED`,
  );
  if (!lane) return [];
  const { state, tenantId } = lane;
  const kind = noteSilence(state, now);
  if (kind === "endpoint_disabled") {
    state.gaveUp = true;
    await transaction.prisma.endpoint.updateMany({
      where: { id },
      data: { disabledReason: FAILING_TOO_LONG },
    });
  }
  if (kind) {
    await transaction.query(
      sql`UPDATE lanes SET state = ${JSON.stringify(state)}::jsonb WHERE endpoint_id = ${id}::uuid`,
    );
    await addNotices(transaction, [{ tenantId, endpointId: id, kind, detail: detailOf(state) }]);
  }
  // Also without a step: a worker that wanted the lane meanwhile has passed it over.
  return touchLanes(transaction, [id]);
}

function detailOf({ failingSince, lastFailure }: LaneState): NewNotice["detail"] {
  return {
    failing_since: new Date(failingSince!).toISOString(),
    attempted_at: lastFailure && new Date(lastFailure.at).toISOString(),
    error_type: lastFailure?.type,
  };
}
