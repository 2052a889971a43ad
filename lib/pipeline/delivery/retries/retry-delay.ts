import { DEFAULT_RETRY_SCHEDULE_MS, type RetryPolicy } from "@/lib/contract/schemas/endpoint-config";

const JITTER = 0.2;

/** The wait before the next retry, or undefined when none is left. `random` is from 0 to 1. */
export function retryDelayMs(policy: RetryPolicy, retriesSpent: number, random: number): number | undefined {
  const delay = plannedDelayMs(policy, retriesSpent);
  return delay && Math.round(delay * (1 + JITTER * (2 * random - 1)));
}

function plannedDelayMs(policy: RetryPolicy, retriesSpent: number): number | undefined {
  if (policy.max_attempts === undefined)
    return (policy.schedule_ms ?? DEFAULT_RETRY_SCHEDULE_MS)[retriesSpent];
  if (retriesSpent + 1 >= policy.max_attempts) return undefined;
  return Math.min(policy.initial_delay_ms! * 2 ** retriesSpent, policy.max_delay_ms!);
}
