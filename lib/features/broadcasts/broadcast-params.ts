import type { EventContent } from "@/lib/contract/schemas/new-event";
import { prefixPatternsOf } from "@/lib/contract/type-pattern";
import { isInternalType } from "@/lib/pipeline/publish/sql/internal-types";
import { sql, type Statement } from "@/lib/platform/database/database";

/** A broadcast task's `params`. */
export type BroadcastParams = Omit<EventContent, "data" | "metadata"> & {
  /** JSON as text, which jsonb neither reorders nor rejects. */
  data: string;
  metadata: string | null;
  traceparent: string | null;
  /** Tenants created later do not get the broadcast. */
  lastTenantId: number;
};

/** Whether the tenant `t` subscribes to a type, ignoring filters. */
export function subscribesTo(type: string): Statement {
  const prefixes = prefixPatternsOf(type);
  return sql`t.external_id IS NOT NULL AND NOT ${isInternalType(sql`${type}::text`)} AND EXISTS (
    SELECT FROM endpoints e JOIN subscriptions s ON s.endpoint_id = e.id
    WHERE e.tenant_id = t.id AND e.deleted_at IS NULL AND s.event_type = ANY(${[type, "*", ...prefixes]}::text[])
  )`;
}
