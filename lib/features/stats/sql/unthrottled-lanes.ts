import { sql } from "@/lib/platform/database/database";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";

/** For how long the endpoint `e` has asked that a due delivery wait for its batch to fill. */
export const BATCH_WAIT = sql`(coalesce((e.config -> 'batch' ->> 'wait_ms')::int, 0) * interval '1 ms')`;

/**
 * Whether the endpoint `e` of the tenant `t`, with its lane `l`, waits only for workers. What a receiver or its owner
 * holds back is no sign that they are behind.
 */
export const isUnthrottled = (limitedByDefault: boolean) => sql`(
  e.kind = 'push' AND NOT e.paused AND e.unverified_reason IS NULL AND t.status = 'active'
  AND NOT coalesce(e.config -> 'rate_limit' <> 'null', ${limitedByDefault}::boolean)
  AND l.state -> 'failingSince' IS NULL AND l.state -> 'open' IS NULL
  AND coalesce((l.state -> 'heldUntil')::float8, 0) <= ${millisecondsOf(sql`now()`)}
)`;
