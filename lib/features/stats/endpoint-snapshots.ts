import { uuidTime } from "@/lib/contract/ids";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql } from "@/lib/platform/database/database";
import { allOf } from "@/lib/features/common/bounded-scan";
import { endpointIdsOfTenant } from "./series";

/** Failures that last this long without a success are not transient. */
const FAILING_MS = 5 * 60_000;

export interface EndpointSnapshot {
  endpointId: string;
  tenantId: number;
  backlog: number;
  waitingSince: number | null;
  deadLetters: number;
  failing: boolean;
  disabled: boolean;
}

type Row = Omit<EndpointSnapshot, "waitingSince"> & {
  untriedSince: number | null;
  oldestTried: string | null;
};

/** Excludes deliveries scheduled for later. */
export const IS_BACKLOG = sql`(attempts > 0 OR due_at <= now())`;

/** The endpoints, of one tenant or all, that have a backlog or dead letters, or are failing or disabled. */
export async function readEndpointSnapshots(db: Sql, tenantId?: number): Promise<EndpointSnapshot[]> {
  const lanes = tenantId === undefined ? undefined : await endpointIdsOfTenant(db, tenantId);
  const ofLanes = lanes && sql`endpoint_id = ANY(${lanes}::uuid[])`;
  // A retry's due time is in the future, so its age is read from its id.
  const rows = await db.query<Row>(sql`
    SELECT * FROM (
      SELECT e.id AS "endpointId", e.tenant_id AS "tenantId", coalesce(p.size, 0) AS backlog,
        ${millisecondsOf(sql`p.untried`)} AS "untriedSince", p.tried AS "oldestTried",
        coalesce(d.size, 0) AS "deadLetters", e.disabled_reason IS NOT NULL AS disabled,
        coalesce(e.disabled_reason IS NULL AND NOT e.paused AND NOT l.state ? 'gaveUp'
          AND (l.state -> 'failingSince')::float8 < ${Date.now() - FAILING_MS}::float8, false) AS failing
      FROM endpoints e
      LEFT JOIN lanes l ON l.endpoint_id = e.id
      LEFT JOIN (
        SELECT endpoint_id, count(*)::int AS size, min(due_at) FILTER (WHERE attempts = 0) AS untried,
          min(delivery_id::text COLLATE "C") FILTER (WHERE attempts > 0) AS tried
        FROM pending_deliveries WHERE ${allOf([ofLanes, IS_BACKLOG])} GROUP BY endpoint_id
      ) p ON p.endpoint_id = e.id
      LEFT JOIN (
        SELECT endpoint_id, count(*)::int AS size
        FROM dead_letters WHERE ${allOf([ofLanes, sql`NOT replayed`])} GROUP BY endpoint_id
      ) d ON d.endpoint_id = e.id
      WHERE ${allOf([lanes && sql`e.id = ANY(${lanes}::uuid[])`, sql`e.deleted_at IS NULL`])}
    ) s WHERE backlog > 0 OR "deadLetters" > 0 OR failing OR disabled`);
  return rows.map(({ untriedSince, oldestTried, ...snapshot }) => ({
    ...snapshot,
    waitingSince: earliest(untriedSince, oldestTried === null ? null : uuidTime(oldestTried)),
  }));
}

export const earliest = (a: number | null, b: number | null) =>
  a === null || b === null ? (a ?? b) : Math.min(a, b);
