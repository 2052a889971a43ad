import { LRUCache } from "lru-cache";
import type { Exchange } from "@/lib/platform/http-client/exchange";
import { isInternalFailure, type RequestFailure } from "@/lib/platform/http-client/failures";
import { parseTokenResponse, tokenFailure } from "./token-request";

const LONGEST_LIFE_MS = 24 * 3_600_000;
/** A token is replaced this long before it expires, or a tenth of its life if that is less. */
const MARGIN_MS = 60_000;
/** If a new token is refused as well, the fault lies elsewhere, and token servers ration their tokens. */
const RENEWAL_PAUSE_MS = 30_000;

export interface Token {
  value: string;
  /** Until then, a 401 is no reason to get another. */
  keepUntil: number;
}

/** Access tokens, which live only in this process's memory. */
export class TokenCache {
  readonly #tokens = new LRUCache<string, Token>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: ({ value }) => value.length + 256,
  });
  readonly #pending = new Map<string, Promise<Token | RequestFailure>>();

  /** However many ask at once, `request` is called once. A token that was `refused` is not given again. */
  get(
    key: string,
    request: () => Promise<Exchange>,
    refused?: Token,
  ): Token | Promise<Token | RequestFailure> {
    const kept = this.#tokens.get(key);
    if (kept && kept !== refused) return kept;
    this.#tokens.delete(key);
    const pending = this.#pending.get(key) ?? this.#obtain(key, request, refused !== undefined);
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
    const lifeMs = Math.min(grant.lifeMs, LONGEST_LIFE_MS);
    this.#tokens.set(key, token, { ttl: Math.ceil(lifeMs - Math.min(MARGIN_MS, lifeMs / 10)) });
    return token;
  }
}
