import { SLA_TARGET_MS } from "@/lib/pipeline/rollups/counts";
import { sql, type Statement } from "@/lib/platform/database/database";

const uuidTimeOf = (id: Statement) => sql`('x' || left(replace(${id}::text, '-', ''), 12))::bit(48)::bigint`;

/** `isLateReplay` for a row of `pending_deliveries`. Every replay has `is_retry`, which is cheaper to test. */
export const IS_LATE_REPLAY = sql`(
  is_retry AND ${uuidTimeOf(sql`delivery_id`)} - ${uuidTimeOf(sql`event_id`)} > ${SLA_TARGET_MS}::int
)`;
