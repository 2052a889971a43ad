import { insertNotices, type NewNotice } from "./notice-store";
import { AUTO_DISABLE_REASON, advanceAutoDisable } from "@/lib/pipeline/delivery/breaker/endpoint-health";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { sql, type Sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";

interface FailingLane {
  id: string;
  tenantId: number;
  state: LaneState;
}

/**
 * A lane's holder takes the steps towards auto-disable as attempts fail. This takes them for lanes that nobody holds,
 * whose next attempt is a day away or will never come.
 */
export async function checkIdleFailingEndpoints({ db, queues }: Runtime, now: number): Promise<void> {
  for (const { id, state } of await findFailing(db, sql``)) {
    if (!advanceAutoDisable(state, now)) continue;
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
  const kind = advanceAutoDisable(state, now);
  if (kind === "endpoint_disabled") {
    state.gaveUp = true;
    await transaction.prisma.endpoint.updateMany({
      where: { id },
      data: { disabledReason: AUTO_DISABLE_REASON },
    });
  }
  if (kind) {
    await transaction.query(
      sql`UPDATE lanes SET state = ${JSON.stringify(state)}::jsonb WHERE endpoint_id = ${id}::uuid`,
    );
    await insertNotices(transaction, [{ tenantId, endpointId: id, kind, detail: detailOf(state) }]);
  }
  // Also without a step: a worker that wanted the lane meanwhile has passed it over.
  return invalidateLanes(transaction, [id]);
}

function detailOf({ failingSince, lastFailure }: LaneState): NewNotice["detail"] {
  return {
    failing_since: new Date(failingSince!).toISOString(),
    attempted_at: lastFailure && new Date(lastFailure.at).toISOString(),
    error_type: lastFailure?.type,
  };
}
