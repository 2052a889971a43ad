import { invalidField, notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import type { Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";
import type { StatsScope } from "./series";

interface Query {
  tenant?: string | undefined;
  endpoint_id?: string | undefined;
  event_type?: string | undefined;
}

export async function scopeOf(db: Store, actor: Actor, query: Query): Promise<StatsScope> {
  const { endpoint_id, event_type: eventType } = query;
  const tenantId = await tenantIdFilter(db, actor, query.tenant);
  if (endpoint_id) {
    // A deleted endpoint's deliveries stay in the log, and so do its statistics.
    const endpoint = await db.prisma.endpoint.findUnique({
      where: { id: uuidOf(endpoint_id), tenantId, tenant: { externalId: { not: null } } },
      select: { id: true, tenantId: true },
    });
    if (!endpoint) throw notFound("endpoint", endpoint_id);
    return { tenantId: endpoint.tenantId, endpointId: endpoint.id, eventType };
  }
  if (eventType && tenantId === undefined) {
    throw invalidField("event_type", "Event types are counted per tenant. Also set tenant or endpoint_id.");
  }
  return { tenantId, eventType };
}
