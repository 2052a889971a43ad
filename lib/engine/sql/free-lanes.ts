import { sql } from "@/lib/infra/database/database";
import { millisecondsOf } from "./fragments";

/**
 * Whether the endpoint `e` of the tenant `t`, with its lane `l`, waits only for workers. What a receiver or its owner
 * holds back is no sign that they are behind.
 */
export const isFree = (limitedByDefault: boolean) => sql`(
  e.kind = 'push' AND NOT e.paused AND e.unverified_reason IS NULL AND t.status = 'active'
  AND NOT coalesce(e.config -> 'rate_limit' <> 'null', ${limitedByDefault}::boolean)
  AND l.state -> 'failingSince' IS NULL AND l.state -> 'open' IS NULL
  AND coalesce((l.state -> 'heldUntil')::float8, 0) <= ${millisecondsOf(sql`now()`)}
)`;
