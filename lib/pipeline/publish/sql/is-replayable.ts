import { sql } from "@/lib/platform/database/database";

/** Whether a row of `events` may get a new delivery: the payload is not erased, and retention is not about to drop the partition. */
export const IS_REPLAYABLE = sql`(data IS NOT NULL AND NOT EXISTS (
  SELECT FROM expired_days WHERE closed AND events.id >= first_id AND events.id < end_id
))`;
