import type { Cause } from "./attempt-results";

export const HISTORY_DAYS = 7;

/** Short enough for an outage of two hours to leave dead letters. */
export const RETRY_SCHEDULE_MS = [5000, 60_000, 600_000, 3_600_000];

/** A period in which no delivery succeeded. An endpoint's outages must not overlap. */
export interface Outage {
  cause: Cause | "paused" | "endpoint_disabled";
  fromHoursAgo: number;
  /** Undefined if the outage is ongoing. */
  toHoursAgo?: number;
}

export interface SampleEndpoint {
  url: string;
  description: string;
  eventTypes: string[];
  /** The median. */
  responseMs: number;
  /** The share of deliveries whose first attempt fails outside any outage. */
  transientFailures: { share: number; cause: Cause };
  outages: Outage[];
}

export interface SampleTenant {
  id: string;
  name: string;
  /** The tenant's share of the events, relative to other tenants. */
  weight: number;
  endpoints: SampleEndpoint[];
}

export interface SamplePlan {
  events: number;
  tenants: SampleTenant[];
}
