import { IS_ROUTABLE } from "@/lib/pipeline/publish/sql/internal-types";
import { sql } from "@/lib/platform/database/database";

const MAX_EVENTS = 5000;

/** The routable events among a tenant's latest, without their payloads. */
export const recentEvents = (tenantId: number) => sql`
  SELECT * FROM (
    SELECT id, type, internal, size_bytes, data IS NULL AS erased FROM events
    WHERE tenant_id = ${tenantId}::int ORDER BY id DESC LIMIT ${MAX_EVENTS}::int
  ) e WHERE ${IS_ROUTABLE}`;
