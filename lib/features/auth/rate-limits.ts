import { HookhaulError } from "@/lib/contract/errors";
import type { Queues } from "@/lib/platform/queues/queues";
import type { Actor } from "./actor";
import { FixedWindowCounter } from "./fixed-window-counter";

const RATE_LIMITS = {
  requests_per_second: { windowS: 1, unit: "requests a second" },
  manual_sends_per_minute: { windowS: 60, unit: "tests, verifications and single replays a minute" },
};

/** One page makes several requests at once, however low the limit for the tenant's keys is. */
const MIN_PAGE_REQUESTS_PER_SECOND = 100;

export interface RateLimitUsage {
  name: keyof typeof RATE_LIMITS;
  limit: number;
  windowS: number;
  remaining: number;
  resetS: number;
}

interface Caller {
  actor: Actor;
  onUsage?: (usage: RateLimitUsage) => void;
}

/** API rate limits per tenant. Admins are not limited. */
export class RateLimits {
  private readonly counter: FixedWindowCounter;

  constructor(queues: Queues) {
    this.counter = new FixedWindowCounter(queues);
  }

  countRequest(caller: Caller, { wait }: { wait: boolean }): Promise<void> {
    return this.count(caller, "requests_per_second", wait);
  }

  countManualSend(caller: Caller): Promise<void> {
    return this.count(caller, "manual_sends_per_minute", true);
  }

  private async count(
    { actor, onUsage }: Caller,
    name: RateLimitUsage["name"],
    wait: boolean,
  ): Promise<void> {
    if (!actor.tenant) return;
    const { windowS, unit } = RATE_LIMITS[name];
    const isPageRequest = name === "requests_per_second" && actor.type !== "api_key";
    const limit = Math.max(actor.tenant.limits[name], isPageRequest ? MIN_PAGE_REQUESTS_PER_SECOND : 0);
    // A tenant's own keys must not use up the limit of its pages, or of the operator's publish keys.
    const group = isPageRequest ? "pages:" : actor.scopes.includes("publish") ? "publish:" : "";
    const { used, resetS } = await this.counter.count(`${actor.tenant.id}:${group}${name}`, windowS * 1000, {
      wait,
    });
    onUsage?.({ name, limit, windowS, remaining: Math.max(0, limit - used), resetS });
    if (used <= limit) return;
    throw new HookhaulError(
      "rate_limited",
      `This tenant is limited to ${limit} ${unit}. Try again in ${resetS} s, or have an admin raise limits.${name}.`,
      { retryAfterS: resetS },
    );
  }
}
