import { firstUuidAt } from "@/lib/contract/ids";
import { sql } from "@/lib/platform/database/database";
import { idRange } from "@/lib/features/common/paging";
import type { ResolvedSelection } from "@/lib/features/selections/resolve";

/**
 * The period as a hold reads it, which includes later replays of its events. A cancellation must reach those too, or the
 * release would send them. Scan the ids from `gte` to `lt`, and keep the rows `s` that `matches`.
 */
export function heldPeriod({ since, until, requestedAt = until }: ResolvedSelection) {
  const { gte, lt: end } = idRange({ since, until });
  return {
    gte,
    lt: firstUuidAt(Date.parse(requestedAt)),
    matches: sql`(s.id < ${end}::uuid OR s.event_id >= ${gte}::uuid AND s.event_id < ${end}::uuid)`,
  };
}
