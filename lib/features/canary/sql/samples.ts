import { DAY_MS, MINUTE_MS } from "@/lib/contract/durations";
import { CANARY_RULE, type Comparison } from "@/lib/contract/schemas/canary";
import { compareSamples, EMPTY_SAMPLE, type CanarySample } from "@/lib/features/canary/comparison";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import { ALL_TENANTS_ID } from "@/lib/features/stats/rollup-store";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { Canary } from "@/lib/platform/database/generated/client";

export const CANARY_WINDOW_MS = CANARY_RULE.minutes * MINUTE_MS;

const FAILED = sql`coalesce((r.counts -> 'failed')::float8, 0)`;
const ATTEMPTS = sql`(${FAILED} + coalesce((r.counts -> 'succeeded')::float8, 0))`;

/** Copied once, so that a canary may run for longer than the rollups are kept. */
export async function snapshotBaselines(transaction: Sql, now: number): Promise<void> {
  await transaction.query(sql`DELETE FROM canary_baselines`);
  await transaction.query(sql`
    INSERT INTO canary_baselines (tenant_id, attempts, failed)
    SELECT tenant_id, sum(${ATTEMPTS}), sum(${FAILED}) FROM tenant_rollups r
    WHERE grain = 'hour' AND start > ${new Date(now - DAY_MS)}::timestamptz AND tenant_id <> ${ALL_TENANTS_ID}::int
    GROUP BY 1 HAVING sum(${ATTEMPTS}) > 0`);
}

/** `until` must be a whole minute. Tenants pinned to the canary's pool are in neither group. */
export async function compareCanary(
  db: Sql,
  { pool, tiers, startedAt }: Canary,
  until: number,
): Promise<Comparison> {
  const since = until - CANARY_WINDOW_MS;
  const first = Math.max(since, floorTo(startedAt.getTime(), MINUTE_MS));
  const rows = await db.query<CanarySample & { isCanary: boolean; startMs: number }>(sql`
    SELECT t.pool IS NULL AND t.tier = ANY(${tiers}::text[]) AS "isCanary", ${millisecondsOf(sql`r.start`)} AS "startMs",
      sum(${ATTEMPTS}) AS attempts, sum(${FAILED}) AS failed,
      coalesce(sum(${ATTEMPTS}) FILTER (WHERE b.attempts > 0), 0) AS "attemptsWithBaseline",
      coalesce(sum(${ATTEMPTS} * b.failed / b.attempts), 0) AS "baselineFailures",
      coalesce(sum(b.attempts), 0) AS "baselineAttempts"
    FROM tenant_rollups r JOIN tenants t ON t.id = r.tenant_id LEFT JOIN canary_baselines b ON b.tenant_id = t.id
    WHERE r.grain = 'minute' AND r.start >= ${new Date(first)}::timestamptz AND r.start < ${new Date(until)}::timestamptz
      AND t.pool IS DISTINCT FROM ${pool}::text
    GROUP BY 1, 2`);
  const minutesOf = (isCanary: boolean) =>
    Array.from(
      { length: CANARY_RULE.minutes },
      (_, n) =>
        rows.find((row) => row.isCanary === isCanary && row.startMs === since + n * MINUTE_MS) ??
        EMPTY_SAMPLE,
    );
  return compareSamples(minutesOf(true), minutesOf(false));
}
