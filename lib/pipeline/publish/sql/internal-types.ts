import { sql, type Statement } from "@/lib/platform/database/database";

/** Added to a tenant's routing version. Both only increase, so the sum changes whenever either does. */
export const CATALOG_VERSION = sql`(SELECT routing_version FROM installation)`;

export const isInternalType = (type: Statement) =>
  sql`(${type} IN (SELECT name FROM event_types WHERE event_types.internal))`;

/** Whether the event `e` may get a first delivery. */
export const IS_ROUTABLE = sql`NOT (e.internal OR ${isInternalType(sql`e.type`)})`;

/** An event that was routed before its type became internal stays visible, because the tenant's deliveries refer to the event. */
export const isVisibleToTenant = (event: Statement) => sql`(NOT ${event}.internal AND (
  NOT ${isInternalType(sql`${event}.type`)} OR EXISTS (SELECT FROM deliveries WHERE event_id = ${event}.id OFFSET 0)
))`;
