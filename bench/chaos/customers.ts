import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { SLOW_MS, type Behavior } from "./receivers";

export interface EndpointPlan {
  name: string;
  tenant: string;
  behavior: Behavior;
  config?: Partial<DeliveryConfig> & { rate_limit?: { per_second: number; burst: number } };
  paused?: boolean;
  /** The receiver pulls, whatever its `behavior`. */
  pulls?: true;
}

/** `count` endpoints, each of a tenant of its own unless `plan` names one. */
export function several(count: number, name: string, plan: Partial<EndpointPlan> = {}): EndpointPlan[] {
  return Array.from({ length: count }, (_, n) => ({
    name: `${name}-${n + 1}`,
    tenant: `${name}-${n + 1}`,
    behavior: "healthy",
    ...plan,
  }));
}

export const tenantsOf = (endpoints: EndpointPlan[]) => [...new Set(endpoints.map(({ tenant }) => tenant))];

/** The default schedule would keep an event that fails three times waiting for longer than the run. */
const QUICK_RETRIES = { max_attempts: 50, initial_delay_ms: 200, max_delay_ms: 2000 };
/** Backlogs run into both bounds. */
const BATCH = { max_events: 5, max_bytes: 7000, wait_ms: 200 };
/** Limits are this far above the average demand: every backlog runs into them, and still clears. */
const HEADROOM = 2.5;
const TENANTS = 20;

/** Receivers with no outage, with limits to suit the traffic. */
export function workingCustomers(eventsPerSecond: number): EndpointPlan[] {
  const perSecond = Math.ceil((HEADROOM * eventsPerSecond) / TENANTS);
  const rate_limit = { per_second: perSecond, burst: Math.ceil(perSecond / 5) };
  const max_concurrency = Math.min(Math.ceil((perSecond * SLOW_MS) / 1000) + 1, 200);
  const flaky = { behavior: "flaky", config: { retry_policy: QUICK_RETRIES } } as const;
  return [
    ...several(3, "healthy"),
    ...several(2, "pulling", { pulls: true, config: { retry_policy: QUICK_RETRIES } }),
    ...several(1, "batching", {
      ...flaky,
      config: { ...flaky.config, batch: BATCH, rate_limit, max_concurrency: 4 },
    }),
    ...several(1, "batching-strict", { config: { batch: BATCH, ordering: "strict" } }),
    ...several(1, "strict", { config: { ordering: "strict" } }),
    ...several(3, "flaky", flaky),
    ...several(2, "slow", { behavior: "slow", config: { max_concurrency } }),
    ...several(2, "limited", { config: { rate_limit, max_concurrency: 4 } }),
    ...several(2, "fanned-out", { tenant: "fanned-out" }),
    ...several(1, "fanned-out-flaky", { tenant: "fanned-out", ...flaky }),
    ...several(1, "flaky-limited", { ...flaky, config: { ...flaky.config, rate_limit, max_concurrency: 4 } }),
  ];
}

/** These keep the default retry schedule and circuit breaker. */
export const FAILING_CUSTOMERS = [
  ...several(1, "unavailable", { behavior: "503 in the outage" }),
  ...several(1, "unreachable", { behavior: "resets in the outage" }),
  ...several(1, "dead", { behavior: "dead" }),
];
