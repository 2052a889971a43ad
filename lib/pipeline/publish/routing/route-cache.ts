import { LRUCache } from "lru-cache";
import { notFound } from "@/lib/contract/errors";
import { Coalescer } from "@/lib/platform/async/coalescer";
import { isUnavailable } from "@/lib/platform/database/errors";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import { loadRoutes, type TenantRoutes } from "./load-routes";

/** Entries never expire: the insert statement rejects an event that was routed with an old routing version. */
export class RouteCache {
  private readonly cache = new LRUCache<string, TenantRoutes>({
    maxSize: 200_000,
    sizeCalculation: ({ routes }) => routes.reduce((sum, route) => sum + route.subscriptions.length + 1, 1),
  });
  private readonly loads: Coalescer<string, TenantRoutes | undefined>;

  constructor({ db, settings }: Runtime) {
    this.loads = new Coalescer({
      async run(tenants) {
        const loaded = await loadRoutes(db, settings, [...new Set(tenants)]);
        return tenants.map((tenant) => loaded.get(tenant));
      },
      maxWeight: 1000,
      isOutage: isUnavailable,
    });
  }

  /** In the order of the drafts. */
  async routesFor(drafts: DraftEvent[]): Promise<TenantRoutes[]> {
    const cached = drafts.map((draft) => ownedBy(draft, this.cache.get(draft.tenant)));
    if (cached.every((routes) => routes !== undefined)) return cached;
    return Promise.all(drafts.map(async (draft, index) => cached[index] ?? this.load(draft)));
  }

  invalidate(tenant: string): void {
    this.cache.delete(tenant);
  }

  private async load(draft: DraftEvent): Promise<TenantRoutes> {
    const routes = ownedBy(draft, await this.loads.submit(draft.tenant));
    if (!routes) throw notFound("tenant", draft.tenant);
    this.cache.set(draft.tenant, routes);
    return routes;
  }
}

function ownedBy({ tenantId }: DraftEvent, routes: TenantRoutes | undefined): TenantRoutes | undefined {
  return tenantId === undefined || tenantId === routes?.tenantId ? routes : undefined;
}
