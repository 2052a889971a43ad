import { HOLDS_VERSION, MAY_BE_HELD } from "@/lib/pipeline/delivery/holds/match";
import type { TenantPlacement } from "@/lib/pipeline/delivery/placement/pool-assignment";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import type { Endpoint } from "@/lib/platform/database/generated/client";
import { leaseIsHeld, millisecondsOf } from "./fragments";
import { LAST_SUSPENSION, type Suspension } from "./last-suspension";

type EndpointFields =
  "id" | "tenantId" | "url" | "config" | "secrets" | "paused" | "disabledReason" | "unverifiedReason";

export interface LaneRow extends Pick<Endpoint, EndpointFields>, TenantPlacement {
  kind: Endpoint["kind"];
  leaseId: string | null;
  revision: number;
  resetCount: number;
  state: unknown;
  orphaned: boolean;
  needsRegroup: boolean;
  deleted: boolean;
  suspended: boolean;
  suspension: Suspension | null;
  failingNoticeAfterS: number;
  holdsVersion: string | null;
  mayBeHeld: boolean;
  holdReleasedAt: number | null;
}

/**
 * Acquires the lanes that have no owner and that this pool serves, and reads every lane with its endpoint, owned or
 * not. A locked lane is skipped, because the transaction that locked it is about to acquire or wake it.
 */
export async function acquireLanes(
  db: Sql,
  leaseId: string,
  lanes: string[],
  servesLane: Statement,
): Promise<(LaneRow | undefined)[]> {
  const rows = await db.query<LaneRow>(sql`
    WITH acquired AS (
      UPDATE lanes SET lease_id = ${leaseId}::uuid, wake_at = NULL
      WHERE ${leaseIsHeld(leaseId)} AND endpoint_id = ANY(ARRAY(
        SELECT endpoint_id FROM lanes
        WHERE endpoint_id = ANY(${lanes}::uuid[])
          AND ((lease_id IS NULL AND ${servesLane}) OR (lease_id = ${leaseId}::uuid AND wake_at IS NOT NULL))
        FOR NO KEY UPDATE SKIP LOCKED
      ))
      RETURNING endpoint_id, lease_id, state, orphaned
    )
    SELECT e.id, e.tenant_id AS "tenantId", e.url, e.config, e.secrets, e.paused, e.deleted_at IS NOT NULL AS deleted,
      e.disabled_reason AS "disabledReason", e.unverified_reason AS "unverifiedReason",
      t.status = 'suspended' AS suspended, t.suspension, t.tier, t.pool, t.failing_notice_after_s AS "failingNoticeAfterS",
      e.kind, l.revision, l.mends AS "resetCount", l.rechain AS "needsRegroup",
      ${HOLDS_VERSION} AS "holdsVersion", ${MAY_BE_HELD} AS "mayBeHeld",
      ${millisecondsOf(sql`l.hold_released_at`)} AS "holdReleasedAt",
      coalesce(acquired.lease_id, l.lease_id) AS "leaseId",
      coalesce(acquired.state, l.state) AS state, coalesce(acquired.orphaned, l.orphaned) AS orphaned
    FROM lanes l
    CROSS JOIN LATERAL (SELECT * FROM endpoints WHERE id = l.endpoint_id LIMIT 1) e
    CROSS JOIN LATERAL (SELECT status, ${LAST_SUSPENSION} AS suspension, tier, pool, failing_notice_after_s FROM tenants WHERE id = e.tenant_id LIMIT 1) t
    LEFT JOIN acquired USING (endpoint_id)
    WHERE l.endpoint_id = ANY(${lanes}::uuid[])`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return lanes.map((lane) => byId.get(lane));
}
