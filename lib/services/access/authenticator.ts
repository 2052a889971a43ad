import { timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { SCOPES, type Scope } from "@/lib/contract/permissions";
import type { Runtime } from "@/lib/infra/runtime";
import { limitsOf } from "@/lib/services/tenants/limits";
import type { Actor } from "./actor";
import { hashKey } from "./api-key";

/** Counted from the start of the lookup, so that every process refuses a revoked key within a second. */
const TRUST_MS = 800;

const SETTINGS_ADMIN: Actor = {
  type: "api_key",
  id: "HOOKHAUL_ADMIN_KEY",
  name: "HOOKHAUL_ADMIN_KEY",
  tenant: null,
  scopes: SCOPES,
};

export class Authenticator {
  private readonly lookups = new LRUCache<string, Promise<Actor>>({ max: 10_000, ttl: TRUST_MS });
  private readonly adminKeyHash: Buffer | undefined;

  constructor(private readonly runtime: Runtime) {
    const { adminKey } = runtime.settings;
    this.adminKeyHash = adminKey ? hashKey(adminKey) : undefined;
  }

  byKey(key: string): Promise<Actor> {
    let lookup = this.lookups.get(key);
    if (!lookup) this.lookups.set(key, (lookup = this.lookUp(key)));
    return lookup;
  }

  /** Makes this process obey a revocation at once. */
  forget(): void {
    this.lookups.clear();
  }

  private async lookUp(key: string): Promise<Actor> {
    const hash = hashKey(key);
    if (this.adminKeyHash && timingSafeEqual(hash, this.adminKeyHash)) return SETTINGS_ADMIN;
    const row = await this.runtime.db.prisma.apiKey.findUnique({
      where: { hash },
      include: { tenant: true },
    });
    const tenant = row?.tenant?.externalId
      ? { id: row.tenant.id, externalId: row.tenant.externalId, limits: limitsOf(row.tenant) }
      : null;
    if (!row || (row.tenantId !== null && !tenant)) {
      throw new HookhaulError(
        "unauthenticated",
        "This API key is unknown or was revoked. Use a current one.",
      );
    }
    return {
      type: "api_key",
      id: publicId("key", row.id),
      name: row.name,
      tenant,
      scopes: row.scopes as Scope[],
    };
  }
}
