import { timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "@/lib/contract/durations";
import { unauthenticated, HookhaulError } from "@/lib/contract/errors";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Runtime } from "@/lib/platform/process/runtime";
import { operatorActor, type Actor } from "./actor";
import { findApiKeyActors, findPortalLinkActors, findSessionActors } from "./find-actors";
import { hashToken, isToken, type TokenHash } from "./tokens";
import { FixedWindowCounter } from "./fixed-window-counter";

/** Counted from the start of the lookup, so that every process rejects a revoked key within a second. */
const KEY_CACHE_TTL_MS = 800;
const MAX_BAD_KEYS_PER_MINUTE = 30;

const SETTINGS_ADMIN = operatorActor("HOOKHAUL_ADMIN_KEY");

export class Authenticator {
  private readonly keyCache = new LRUCache<string, Promise<Actor | undefined>>({
    max: 10_000,
    ttl: KEY_CACHE_TTL_MS,
  });
  /** Each bad key counts once, so that a client with a revoked key keeps getting a 401, not a 429. */
  private readonly badKeys = new LRUCache<string, true>({ max: 10_000, ttl: MINUTE_MS });
  private readonly badKeysByAddress: FixedWindowCounter;
  /** Lookups run serially, so that a flood of bad keys uses only one database connection. */
  private readonly lookups: Record<"key" | "link" | "session", Coalescer<TokenHash, Actor | undefined>>;
  private readonly adminKeyHash: Buffer | undefined;

  constructor({ settings: { adminKey }, db, queues }: Runtime) {
    this.adminKeyHash = adminKey ? hashToken(adminKey) : undefined;
    this.badKeysByAddress = new FixedWindowCounter(queues);
    const lookup = (find: typeof findApiKeyActors) =>
      new Coalescer<TokenHash, Actor | undefined>({ run: (hashes) => find(db, hashes), maxWeight: 1000 });
    this.lookups = {
      key: lookup(findApiKeyActors),
      link: lookup(findPortalLinkActors),
      session: lookup(findSessionActors),
    };
  }

  /** A valid key always passes, because it may share an IP address with a bad key, for example behind a proxy. */
  async byKey(key: string, address: () => string): Promise<Actor> {
    if (isToken("portalLink", key)) return this.byPortalLink(key);
    let lookup = this.keyCache.get(key);
    if (!lookup) this.keyCache.set(key, (lookup = this.lookUp(hashToken(key))));
    const actor = await lookup;
    if (actor) return actor;
    if (!this.badKeys.has(key)) await this.countBadKey(address());
    this.badKeys.set(key, true);
    throw unauthenticated("This API key is unknown or was revoked. Use an active API key.");
  }

  /** Sessions and links are never cached, so a change to a user applies from the next request on any process. */
  async bySession(token: string): Promise<Actor> {
    const actor = await this.lookups.session.submit(hashToken(token));
    if (actor) return actor;
    throw unauthenticated("Your session has ended. Sign in again.");
  }

  /** Applies a revocation immediately in this process. */
  clearCache(): void {
    this.keyCache.clear();
  }

  private async byPortalLink(token: string): Promise<Actor> {
    const actor = await this.lookups.link.submit(hashToken(token));
    if (actor) return actor;
    throw unauthenticated("This portal link has expired or was revoked. Request a new link.");
  }

  private async lookUp(hash: TokenHash): Promise<Actor | undefined> {
    if (this.adminKeyHash && timingSafeEqual(hash, this.adminKeyHash)) return SETTINGS_ADMIN;
    return this.lookups.key.submit(hash);
  }

  private async countBadKey(address: string): Promise<void> {
    const { used, resetS } = await this.badKeysByAddress.count(`bad-keys:${address}`, MINUTE_MS, {
      wait: false,
    });
    if (used <= MAX_BAD_KEYS_PER_MINUTE) return;
    throw new HookhaulError(
      "rate_limited",
      "This API key is unknown, and this IP address has sent too many unknown keys. Use an active API key, which is not affected by this limit.",
      { retryAfterS: resetS },
    );
  }
}
