import { timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { SCOPES, type Scope } from "@/lib/contract/permissions";
import { Coalescer } from "@/lib/infra/coalescer";
import type { Store } from "@/lib/infra/database/database";
import type { Runtime } from "@/lib/infra/runtime";
import { limitsOf } from "@/lib/services/tenants/limits";
import type { Actor } from "./actor";
import { hashKey } from "./api-key";
import { WindowCounter } from "./window-counter";

/** Counted from the start of the lookup, so that every process refuses a revoked key within a second. */
const TRUST_MS = 800;
const BAD_KEYS_A_MINUTE = 30;
const MINUTE_MS = 60_000;

const SETTINGS_ADMIN: Actor = {
  type: "api_key",
  id: "HOOKHAUL_ADMIN_KEY",
  name: "HOOKHAUL_ADMIN_KEY",
  tenant: null,
  scopes: SCOPES,
};

export class Authenticator {
  private readonly recent = new LRUCache<string, Promise<Actor | undefined>>({ max: 10_000, ttl: TRUST_MS });
  /** Each is counted once, so that a client which still has a revoked key goes on being told so. */
  private readonly badKeys = new LRUCache<string, true>({ max: 10_000, ttl: MINUTE_MS });
  private readonly badKeysByAddress: WindowCounter;
  /** One statement at a time, so that a flood of guesses takes one connection and no more. */
  private readonly lookups: Coalescer<Buffer<ArrayBuffer>, Actor | undefined>;
  private readonly adminKeyHash: Buffer | undefined;

  constructor({ settings: { adminKey }, db, queues }: Runtime) {
    this.adminKeyHash = adminKey ? hashKey(adminKey) : undefined;
    this.badKeysByAddress = new WindowCounter(queues);
    this.lookups = new Coalescer({ run: (hashes) => actorsWith(db, hashes), maxWeight: 1000 });
  }

  /** A good key always passes, since it may share its address with a bad one, as behind a proxy. */
  async byKey(key: string, address: string | undefined): Promise<Actor> {
    let lookup = this.recent.get(key);
    if (!lookup) this.recent.set(key, (lookup = this.lookUp(hashKey(key))));
    const actor = await lookup;
    if (actor) return actor;
    if (!this.badKeys.has(key)) await this.countBadKey(address);
    this.badKeys.set(key, true);
    throw new HookhaulError("unauthenticated", "This API key is unknown or was revoked. Use a current one.");
  }

  /** Makes this process obey a revocation at once. */
  forget(): void {
    this.recent.clear();
  }

  private async lookUp(hash: Buffer<ArrayBuffer>): Promise<Actor | undefined> {
    if (this.adminKeyHash && timingSafeEqual(hash, this.adminKeyHash)) return SETTINGS_ADMIN;
    return this.lookups.submit(hash);
  }

  private async countBadKey(address: string | undefined): Promise<void> {
    const { used, resetS } = await this.badKeysByAddress.count(`bad-keys:${address}`, MINUTE_MS, {
      wait: false,
    });
    if (used <= BAD_KEYS_A_MINUTE) return;
    throw new HookhaulError(
      "rate_limited",
      "This API key is unknown, like too many others from this address. A current key still works.",
      { retryAfterS: resetS },
    );
  }
}

async function actorsWith({ prisma }: Store, hashes: Buffer<ArrayBuffer>[]): Promise<(Actor | undefined)[]> {
  const rows = await prisma.apiKey.findMany({ where: { hash: { in: hashes } }, include: { tenant: true } });
  const byHash = new Map(rows.map((row) => [Buffer.from(row.hash).toString("hex"), row]));
  return hashes.map((hash) => {
    const row = byHash.get(hash.toString("hex"));
    const owner = row?.tenant;
    const tenant = owner?.externalId
      ? { id: owner.id, externalId: owner.externalId, limits: limitsOf(owner) }
      : null;
    if (!row || (row.tenantId !== null && !tenant)) return undefined;
    return {
      type: "api_key",
      id: publicId("key", row.id),
      name: row.name,
      tenant,
      scopes: row.scopes as Scope[],
    };
  });
}
