import { notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import { RawJson } from "@/lib/contract/raw-json";
import type { EventSummary } from "@/lib/contract/schemas/event";
import { isVisibleToTenant } from "@/lib/pipeline/publish/sql/internal-types";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import type { Event } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";

export interface EventRow extends Event {
  tenant: string;
  erased: boolean;
}

/** The events `e` that meet a condition. `data` is null unless `withData` is set. */
export const eventsWhere = (condition: Statement, { withData = false } = {}) => sql`
  SELECT e.id, e.tenant_id AS "tenantId", t.external_id AS tenant, e.type, e.source, e.version, e.timestamp,
    e.idempotency_key AS "idempotencyKey", e.ordering_key AS "orderingKey", e.sequence, e.traceparent,
    coalesce(e.tags, '{}') AS tags, e.metadata, e.deliver_at AS "deliverAt", e.size_bytes AS "sizeBytes",
    e.internal, e.data IS NULL AS erased, ${withData ? sql`e.data` : sql`NULL`} AS data
  FROM events e JOIN tenants t ON t.id = e.tenant_id AND t.external_id IS NOT NULL
  WHERE ${condition}`;

export async function findEvent(db: Sql, actor: Actor, id: string, { withData = true } = {}) {
  const condition = sql`e.id = ${uuidOf(id)}::uuid AND ${actor.tenant ? isVisibleToTenant(sql`e`) : sql`true`}`;
  const [row] = await db.query<EventRow>(eventsWhere(condition, { withData }));
  if (!row || (actor.tenant && actor.tenant.id !== row.tenantId)) throw notFound("event", id);
  return row;
}

export function presentEvent(row: EventRow): EventSummary {
  return {
    id: publicId("evt", row.id),
    tenant: row.tenant,
    type: row.type,
    source: row.source,
    version: row.version,
    timestamp: row.timestamp ?? createdAt(row.id),
    idempotency_key: row.idempotencyKey,
    ordering_key: row.orderingKey,
    sequence: row.sequence === null ? null : Number(row.sequence),
    tags: row.tags,
    metadata: row.metadata === null ? null : new RawJson(row.metadata),
    deliver_at: row.deliverAt?.toISOString() ?? null,
    size_bytes: row.sizeBytes,
    payload_erased: row.erased,
    created_at: createdAt(row.id),
  };
}
