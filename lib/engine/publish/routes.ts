import { RawJson } from "@/lib/contract/raw-json";
import { configOf } from "@/lib/engine/endpoint";
import { compileFilter } from "@/lib/engine/policy/filter";
import type { Route } from "@/lib/engine/policy/routing";
import { sql, type Sql } from "@/lib/infra/database/database";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Settings } from "@/lib/infra/settings";

/** Where a tenant's events go, as of one routing version. */
export interface TenantRoutes {
  tenantId: number;
  version: number;
  routes: Route[];
}

interface Row {
  external_id: string;
  id: number;
  routing_version: number;
  endpoints:
    { id: string; config: Endpoint["config"]; subscriptions: [string, string | null][] | null }[] | null;
}

/** By the operator's id for each tenant that exists. One statement, so that version and routes belong together. */
export async function loadRoutes(
  db: Sql,
  settings: Settings,
  tenants: string[],
): Promise<Map<string, TenantRoutes>> {
  const rows = await db.query<Row>(sql`
    SELECT t.external_id, t.id, t.routing_version, (
      SELECT json_agg(json_build_object('id', e.id, 'config', e.config, 'subscriptions', (
        SELECT json_agg(json_build_array(s.event_type, s.filter)) FROM subscriptions s WHERE s.endpoint_id = e.id
      )) ORDER BY e.id)
      FROM endpoints e WHERE e.tenant_id = t.id AND e.deleted_at IS NULL
    ) AS endpoints
    FROM tenants t WHERE t.external_id = ANY(${tenants}::text[])`);

  return new Map(
    rows.map((row) => {
      const routes = (row.endpoints ?? []).map((endpoint) => ({
        endpointId: endpoint.id,
        ordering: configOf(settings, endpoint).ordering,
        subscriptions: (endpoint.subscriptions ?? []).map(([eventType, filter]) => ({
          eventType,
          filter: filter === null ? undefined : compileFilter(new RawJson(filter)),
        })),
      }));
      return [row.external_id, { tenantId: row.id, version: row.routing_version, routes }];
    }),
  );
}
