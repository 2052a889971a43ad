import type { InputOf } from "@/lib/contract/operation";
import type { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/platform/database/database";
import { idRange } from "@/lib/features/common/paging";
import { allOf } from "@/lib/features/common/bounded-scan";

type Query = InputOf<typeof operations.deliveries.list>;

/** An attempt and its delivery are timestamped by different processes. */
const CLOCK_SKEW_MS = 60_000;

/** Whether the delivery `s` has a matching attempt. OFFSET forces one index lookup per delivery. */
export function hasAttempt({ failed_with, attempted_since, attempted_until }: Query) {
  if (!failed_with && !attempted_since && !attempted_until) return undefined;
  const { gte, lt } = idRange({ since: attempted_since, until: attempted_until });
  const cause = sql`CASE error_type WHEN 'http_status' THEN 'http_' || http_status ELSE error_type END`;
  return sql`EXISTS (
    SELECT FROM attempts a WHERE ${allOf([
      sql`a.delivery_id = s.id AND a.id >= ${gte}::uuid AND a.id < ${lt}::uuid`,
      failed_with && sql`${cause} = ${failed_with}`,
    ])} OFFSET 0
  )`;
}

/** Cheap conditions on the delivery `s` itself, which avoid most of those lookups. */
export const mayHaveAttempt = ({ failed_with, attempted_since }: Query) => [
  failed_with && sql`(s.status <> 'delivered' OR s.attempt_count > 1)`,
  attempted_since &&
    sql`coalesce(s.ended_at >= to_timestamp(${(Date.parse(attempted_since) - CLOCK_SKEW_MS) / 1000}::float8), true)`,
];

/** Excludes deliveries that were created too late to have a matching attempt. */
export function limitToAttemptPeriod(query: Query): Query {
  if (!query.attempted_until) return query;
  const latest = Date.parse(query.attempted_until) + CLOCK_SKEW_MS;
  return query.until && Date.parse(query.until) < latest
    ? query
    : { ...query, until: new Date(latest).toISOString() };
}
