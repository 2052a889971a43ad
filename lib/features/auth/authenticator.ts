import { timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "@/lib/contract/durations";
import { HookhaulError } from "@/lib/contract/errors";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Runtime } from "@/lib/platform/process/runtime";
import { operatorActor, type Actor } from "./actor";
import { findApiKeyActors, findPortalLinkActors, findSessionActors } from "./find-actors";
import { hashToken, isToken, type TokenHash } from "./tokens";
import { FixedWindowCounter } from "./fixed-window-counter";

/** Counted from the start of the lookup, so that every process refuses a revoked key within a second. */
const TRUST_MS = 800;
const BAD_KEYS_A_MINUTE = 30;

const SETTINGS_ADMIN = operatorActor("HOOKHAUL_ADMIN_KEY");

export class Authenticator {
  private readonly recent = new LRUCache<string, Promise<Actor | undefined>>({ max: 10_000, ttl: TRUST_MS });
  /** Each is counted once, so that a client which still has a revoked key goes on being told so. */
  private readonly badKeys = new LRUCache<string, true>({ max: 10_000, ttl: MINUTE_MS });
  private readonly badKeysByAddress: FixedWindowCounter;
  /** One statement at a time, so that a flood of guesses takes one connection and no more. */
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

  /** A good key always passes, since it may share its address with a bad one, as behind a proxy. */
  async byKey(key: string, address: () => string): Promise<Actor> {
    if (isToken("portalLink", key)) return this.byPortalLink(key);
    let lookup = this.recent.get(key);
    if (!lookup) this.recent.set(key, (lookup = this.lookUp(hashToken(key))));
    const actor = await lookup;
    if (actor) return actor;
    if (!this.badKeys.has(key)) await this.countBadKey(address());
    this.badKeys.set(key, true);
    throw new HookhaulError("unauthenticated", "This API key is unknown or was revoked. Use a current one.");
  }

  /** Sessions and links are never cached, so a change to a user holds from the next request on any process. */
  async bySession(token: string): Promise<Actor> {
    const actor = await this.lookups.session.submit(hashToken(token));
    if (actor) return actor;
    throw new HookhaulError("unauthenticated", "Your session has ended. Sign in again.");
  }

  /** Makes this process obey a revocation at once. */
  clearCache(): void {
    this.recent.clear();
  }

  private async byPortalLink(token: string): Promise<Actor> {
    const actor = await this.lookups.link.submit(hashToken(token));
    if (actor) return actor;
    throw new HookhaulError("unauthenticated", "This portal link has expired or was revoked. Get a new one.");
  }

  private async lookUp(hash: TokenHash): Promise<Actor | undefined> {
    if (this.adminKeyHash && timingSafeEqual(hash, this.adminKeyHash)) return SETTINGS_ADMIN;
    return this.lookups.key.submit(hash);
  }

  private async countBadKey(address: string): Promise<void> {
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
