import { insertNotices, type NewNotice } from "./notice-store";
import { AUTO_DISABLE_REASON, advanceAutoDisable } from "@/lib/pipeline/delivery/breaker/endpoint-health";
import { restoreLaneState, storedLaneState, type LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { sql, type Sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";

interface FailingLane {
  id: string;
  tenantId: number;
  stored: unknown;
  resetCount: number;
  failingNoticeAfterS: number;
  holdReleasedAt: number | null;
}

/** The tenant may have changed its setting since the lane's last owner saved the state. */
const stateOf = (
  { stored, resetCount, failingNoticeAfterS, holdReleasedAt }: FailingLane,
  now: number,
): LaneState => ({
  ...restoreLaneState(stored, resetCount, now),
  firstNoticeMs: failingNoticeAfterS * 1000,
  holdReleasedAt: holdReleasedAt ?? undefined,
});

/**
 * A lane's owner advances auto-disable as attempts fail. This does the same for lanes without an owner, whose next
 * attempt is a day away or will never come.
 */
export async function checkIdleFailingEndpoints({ db, queues }: Runtime, now: number): Promise<void> {
  for (const lane of await findFailing(db, sql``)) {
    if (!advanceAutoDisable(stateOf(lane, now), now)) continue;
    queues.wakeLanes(await db.transaction((transaction) => takeStep(transaction, lane.id, now)));
  }
}

/**
 * Skips an endpoint whose circuit breaker was reset since its last failure: the next attempt shows whether it is fixed.
 * Also skips one with held deliveries, since the hold is why there are no attempts.
 */
const findFailing = (db: Sql, clauses: Statement) =>
  db.query<FailingLane>(sql`
    SELECT e.id, e.tenant_id AS "tenantId", l.state AS stored, l.mends AS "resetCount",
      t.failing_notice_after_s AS "failingNoticeAfterS", ${millisecondsOf(sql`l.hold_released_at`)} AS "holdReleasedAt"
    FROM lanes l JOIN endpoints e ON e.id = l.endpoint_id JOIN tenants t ON t.id = e.tenant_id
    WHERE l.state -> 'failingSince' IS NOT NULL AND (l.state -> 'mendsAtFailure')::int = l.mends
      AND l.lease_id IS NULL AND NOT e.paused AND t.status = 'active'
      AND NOT EXISTS (SELECT FROM pending_deliveries WHERE endpoint_id = e.id AND hold_id IS NOT NULL)
      AND e.deleted_at IS NULL AND e.disabled_reason IS NULL AND e.unverified_reason IS NULL ${clauses}`);

async function takeStep(transaction: Store, id: string, now: number): Promise<string[]> {
  const [lane] = await findFailing(
    transaction,
    sql`AND l.endpoint_id = ${id}::uuid FOR NO KEY UPDATE OF l, e SKIP LOCKED`,
  );
  if (!lane) return [];
  const { tenantId } = lane;
  const state = stateOf(lane, now);
  const kind = advanceAutoDisable(state, now);
  if (kind === "endpoint_disabled") {
    state.autoDisabled = true;
    await transaction.prisma.endpoint.updateMany({
      where: { id },
      data: { disabledReason: AUTO_DISABLE_REASON },
    });
  }
  if (kind) {
    await transaction.query(
      sql`UPDATE lanes SET state = ${JSON.stringify(storedLaneState(state))}::jsonb WHERE endpoint_id = ${id}::uuid`,
    );
    await insertNotices(transaction, [{ tenantId, endpointId: id, kind, detail: detailOf(state) }]);
  }
  // Needed even without a step: a worker that tried to acquire the locked lane has skipped it.
  return invalidateLanes(transaction, [id]);
}

function detailOf({ failingSince, lastFailure }: LaneState): NewNotice["detail"] {
  return {
    failing_since: new Date(failingSince!).toISOString(),
    attempted_at: lastFailure && new Date(lastFailure.at).toISOString(),
    error_type: lastFailure?.type,
  };
}
