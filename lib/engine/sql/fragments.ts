import { sql, type Statement } from "@/lib/infra/database/database";

/** Due times are kept to the millisecond. Rounded up, a row would not be due to the very next claim. */
export const NOW = sql`date_trunc('milliseconds', now())`;

export const millisecondsOf = (time: Statement) => sql`(extract(epoch FROM ${time}) * 1000)::float8`;

/** Holds the lease's row until the commit, so that it cannot be revoked meanwhile. False once it has been. */
export const leaseIsHeld = (leaseId: string) =>
  sql`EXISTS (SELECT FROM leases WHERE id = ${leaseId}::uuid FOR KEY SHARE)`;

/** Whether the pending delivery `p` has an earlier one in its chain. A sorted subquery, so that it is one index probe. */
export const IS_BLOCKED = sql`(p.chain IS NOT NULL AND p.position > (
  SELECT position FROM pending_deliveries WHERE endpoint_id = p.endpoint_id AND chain = p.chain ORDER BY position LIMIT 1
))`;
