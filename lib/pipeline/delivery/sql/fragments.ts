import { sql, type Statement } from "@/lib/platform/database/database";

/** Due times are kept to the millisecond. Rounded up, a row would not be due to the very next claim. */
export const NOW = sql`date_trunc('milliseconds', now())`;

/** An array of values that need no escaping, which the driver would spend time on. */
export const plainArray = (values: (string | number | boolean)[]) => `{${values.join()}}`;

export const uuidArray = (ids: string[]) => sql`${plainArray(ids)}::uuid[]`;

/** Finds history rows by id. A kept plan cannot tell the partitions from the list, only from the range. */
export function idIsAmong(ids: string[]): Statement {
  const first = ids.reduce((least, id) => (id < least ? id : least));
  const last = ids.reduce((most, id) => (id > most ? id : most));
  return sql`id = ANY(${uuidArray(ids)}) AND id BETWEEN ${first}::uuid AND ${last}::uuid`;
}

/** `extract` would go through the slow `numeric`. */
export const millisecondsOf = (time: Statement) => sql`round(date_part('epoch', ${time}) * 1000)`;

/**
 * Holds the lease's row until the commit, so that it cannot be revoked meanwhile. False once it has been.
 * Null is for a pull, which has locked its endpoint instead.
 */
export const leaseIsHeld = (leaseId: string | null) =>
  leaseId === null ? sql`true` : sql`EXISTS (SELECT FROM leases WHERE id = ${leaseId}::uuid FOR KEY SHARE)`;

const neighbour = (side: Statement, order: Statement) => sql`(
  SELECT position FROM pending_deliveries
  WHERE endpoint_id = p.endpoint_id AND chain = p.chain AND position ${side} p.position ORDER BY position ${order} LIMIT 1
) IS NOT NULL`;

/** Whether the pending delivery `p` has an earlier one in its chain. It looks from `p`, since the chain's start may be dead rows. */
export const IS_BLOCKED = sql`(p.chain IS NOT NULL AND ${neighbour(sql`<`, sql`DESC`)})`;

export const HAS_FOLLOWER = sql`(p.chain IS NOT NULL AND ${neighbour(sql`>`, sql`ASC`)})`;

/** Lets a statement use the index of all lanes' due times, which no other may. */
export const IN_DUE_INDEX = sql`(NOT parked AND attempts >= 0)`;
