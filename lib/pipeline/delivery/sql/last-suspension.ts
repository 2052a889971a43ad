import { sql } from "@/lib/platform/database/database";
import { millisecondsOf } from "./fragments";

export interface Suspension {
  since: number;
  until: number;
}

/** For a row of `tenants`: its latest `Suspension`, or null if it has had none or is suspended now. */
export const LAST_SUSPENSION = sql`CASE WHEN suspension_ended_at IS NOT NULL THEN json_build_object(
  'since', ${millisecondsOf(sql`suspended_at`)}, 'until', ${millisecondsOf(sql`suspension_ended_at`)}
) END`;
