import { IS_ROUTABLE } from "@/lib/pipeline/publish/sql/internal-types";
import { sql } from "@/lib/platform/database/database";

const WINDOW = 5000;

/** Of a tenant's latest events, those that a subscription could take, without their payloads. */
export const recentEvents = (tenantId: number) => sql`
  SELECT * FROM (
    SELECT id, type, internal, size_bytes, data IS NULL AS erased FROM events
    WHERE tenant_id = ${tenantId}::int ORDER BY id DESC LIMIT ${WINDOW}::int
  ) e WHERE ${IS_ROUTABLE}`;
