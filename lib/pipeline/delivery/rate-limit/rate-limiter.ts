import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { LaneState } from "@/lib/pipeline/delivery/lanes/lane-state";

type RateLimit = NonNullable<DeliveryConfig["rate_limit"]>;

const LONGEST_HOLD_MS = 3_600_000;
const CLIMB_EVERY_MS = 500;

function tokensAt(
  { bucket }: LaneState,
  { per_second, burst = Math.max(per_second, 1) }: RateLimit,
  now: number,
) {
  return bucket ? Math.min(burst, bucket.tokens + (Math.max(now - bucket.at, 0) * per_second) / 1000) : burst;
}

/** The earliest time from `now` at which the rate limit, any `Retry-After` and any outage of our own allow a request. */
export function nextStartAt(state: LaneState, { rate_limit }: DeliveryConfig, now: number): number {
  const refillMs = rate_limit ? ((1 - tokensAt(state, rate_limit, now)) * 1000) / rate_limit.per_second : 0;
  return Math.max(now, now + Math.ceil(refillMs), state.heldUntil ?? 0, state.ownOutage?.retryAt ?? 0);
}

/** How many requests the rate limit and any `Retry-After` allow now. */
export function availableTokens(state: LaneState, config: DeliveryConfig, now: number): number {
  if (nextStartAt(state, config, now) > now) return 0;
  return config.rate_limit ? Math.max(Math.floor(tokensAt(state, config.rate_limit, now)), 1) : Infinity;
}

export function takeToken(state: LaneState, { rate_limit }: DeliveryConfig, now: number): void {
  if (rate_limit) state.bucket = { tokens: tokensAt(state, rate_limit, now) - 1, at: now };
}

export function concurrencyOf(state: LaneState, config: DeliveryConfig): number {
  return config.ordering === "strict"
    ? 1
    : Math.min(config.max_concurrency, state.throttle?.limit ?? Infinity);
}

/** Halves the concurrency. Requests that left before the last change say nothing of its effect. */
export function decreaseConcurrency(
  state: LaneState,
  config: DeliveryConfig,
  startedAt: number,
  now: number,
): void {
  if (state.throttle && startedAt < state.throttle.changedAt) return;
  state.throttle = { limit: Math.max(1, Math.floor(concurrencyOf(state, config) / 2)), changedAt: now };
}

export function increaseConcurrency(
  state: LaneState,
  config: DeliveryConfig,
  startedAt: number,
  now: number,
): void {
  const { throttle } = state;
  if (!throttle || startedAt < throttle.changedAt || now < throttle.changedAt + CLIMB_EVERY_MS) return;
  const limit = Math.ceil(throttle.limit * 1.5);
  state.throttle = limit < config.max_concurrency ? { limit, changedAt: now } : undefined;
}

/** How long a `Retry-After` header asks to wait, up to an hour. 0 when it is missing or makes no sense. */
export function retryAfterMs(header: string | undefined, now: number): number {
  const value = header?.trim() ?? "";
  if (/^\d+(\.\d+)?$/.test(value)) return Math.min(Math.ceil(Number(value) * 1000), LONGEST_HOLD_MS);
  // Date.parse finds a date in almost anything. HTTP's three forms all have a weekday and a time, and are in GMT.
  if (!/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun).* \d\d:\d\d:\d\d /.test(value)) return 0;
  const date = Date.parse(/ \d{4}$/.test(value) ? `${value} GMT` : value);
  return date > now ? Math.min(date - now, LONGEST_HOLD_MS) : 0;
}
