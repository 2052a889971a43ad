import { HookhaulError } from "@/lib/contract/errors";
import type { Queues } from "@/lib/platform/queues/queues";
import type { Caller } from "@/lib/features/common/service";
import { FixedWindowCounter } from "./fixed-window-counter";

const QUOTAS = {
  requests_per_second: { windowS: 1, unit: "requests a second" },
  manual_sends_per_minute: { windowS: 60, unit: "tests, verifications and single replays a minute" },
};

/** Where a tenant stands against one of its limits. */
export interface RateLimitUsage {
  name: keyof typeof QUOTAS;
  limit: number;
  windowS: number;
  remaining: number;
  resetS: number;
}

/** The rates at which a tenant's own keys may call. An admin has none. */
export class RateLimits {
  private readonly counter: FixedWindowCounter;

  constructor(queues: Queues) {
    this.counter = new FixedWindowCounter(queues);
  }

  countRequest(caller: Caller, { wait }: { wait: boolean }): Promise<void> {
    return this.spend(caller, "requests_per_second", wait);
  }

  countManualSend(caller: Caller): Promise<void> {
    return this.spend(caller, "manual_sends_per_minute", true);
  }

  private async spend(
    { actor, onUsage }: Caller,
    name: RateLimitUsage["name"],
    wait: boolean,
  ): Promise<void> {
    if (!actor.tenant) return;
    const { windowS, unit } = QUOTAS[name];
    const limit = actor.tenant.limits[name];
    // Publish keys are the operator's, so what the tenant does with its own keys must not use up their quota.
    const group = actor.scopes.includes("publish") ? "publish:" : "";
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
