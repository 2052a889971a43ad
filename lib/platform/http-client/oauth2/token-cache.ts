import { LRUCache } from "lru-cache";
import type { Exchange } from "@/lib/platform/http-client/exchange";
import { isInternalFailure, type RequestFailure } from "@/lib/platform/http-client/failures";
import { parseTokenResponse, tokenFailure } from "./token-request";

const MAX_TTL_MS = 24 * 3_600_000;
/** A token is replaced this long before it expires, or a tenth of its life if that is less. */
const MARGIN_MS = 60_000;
/** If a new token is rejected too, the cause lies elsewhere, and token servers rate-limit their clients. */
const RENEWAL_PAUSE_MS = 30_000;

export interface Token {
  value: string;
  /** Until this time, a 401 does not trigger a renewal. */
  keepUntil: number;
}

/** Access tokens, which live only in this process's memory. */
export class TokenCache {
  readonly #tokens = new LRUCache<string, Token>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: ({ value }) => value.length + 256,
  });
  readonly #pending = new Map<string, Promise<Token | RequestFailure>>();

  /** Concurrent callers share one call to `request`. The `rejected` token is never returned again. */
  get(
    key: string,
    request: () => Promise<Exchange>,
    rejected?: Token,
  ): Token | Promise<Token | RequestFailure> {
    const cached = this.#tokens.get(key);
    if (cached && cached !== rejected) return cached;
    this.#tokens.delete(key);
    const pending = this.#pending.get(key) ?? this.#obtain(key, request, rejected !== undefined);
    this.#pending.set(key, pending);
    return pending;
  }

  async #obtain(
    key: string,
    request: () => Promise<Exchange>,
    isRenewal: boolean,
  ): Promise<Token | RequestFailure> {
    const exchange = await request();
    this.#pending.delete(key);
    if (isInternalFailure(exchange.failure)) return exchange.failure!;
    const grant = parseTokenResponse(exchange);
    if (typeof grant === "string") return tokenFailure(grant);
    const token = { value: grant.value, keepUntil: isRenewal ? performance.now() + RENEWAL_PAUSE_MS : 0 };
    const ttlMs = Math.min(grant.ttlMs, MAX_TTL_MS);
    this.#tokens.set(key, token, { ttl: Math.ceil(ttlMs - Math.min(MARGIN_MS, ttlMs / 10)) });
    return token;
  }
}
