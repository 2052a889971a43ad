import { endpointAt } from "@/cli/demo/receivers";
import { SAMPLE_EVENT_TYPES } from "@/lib/features/demo/event-types";
import type { Outage, SamplePlan, SampleTenant } from "@/lib/features/demo/plan";

const FULL_SIZE = { deliveries: 1_000_000, tenants: 5000 };
/** Every event matches two of its tenant's endpoints. */
const FAN_OUT = 2;

export const LARGE = "large";
export const tenantAt = (rank: number) => `tenant-${rank}`;

/** The cause of the large tenant's shortest outage. */
export const RARE_CAUSE = "http_401";

/** Every nth of the other tenants has this outage. */
const OUTAGES: [every: number, Outage][] = [
  [97, { cause: "endpoint_disabled", fromHoursAgo: 60 }],
  [47, { cause: "connection_refused", fromHoursAgo: 30 }],
  [23, { cause: "paused", fromHoursAgo: 72 }],
  [5, { cause: "http_500", fromHoursAgo: 100, toHoursAgo: 76 }],
];

/** One tenant has a quarter of everything, and the others' shares fall with their rank. */
export function planFor(receivers: string, shrink: number): SamplePlan {
  const endpoint = (name: string, pattern: string, outages: Outage[] = []) =>
    endpointAt(receivers, `/healthy/${name}`, {
      description: name,
      eventTypes: [pattern],
      outages,
      transientFailures: { share: 0.03, cause: "http_500" },
    });

  const others = Array.from(
    { length: Math.ceil(FULL_SIZE.tenants / shrink) - 1 },
    (_, index): SampleTenant => {
      const rank = index + 1;
      const id = tenantAt(rank);
      const outage = OUTAGES.find(([every]) => rank % every === 0);
      return {
        id,
        name: `Tenant ${rank}`,
        weight: 1 / (rank + 10),
        endpoints: [endpoint(`${id}-a`, "*"), endpoint(`${id}-b`, "*", outage && [outage[1]])],
      };
    },
  );
  const large: SampleTenant = {
    id: LARGE,
    name: "Large",
    weight: others.reduce((total, { weight }) => total + weight, 0) / 3,
    endpoints: [
      endpoint("everything", "*", [
        { cause: RARE_CAUSE, fromHoursAgo: 160, toHoursAgo: 158.5 },
        { cause: "timeout", fromHoursAgo: 120, toHoursAgo: 112 },
        { cause: "http_503", fromHoursAgo: 60, toHoursAgo: 36 },
      ]),
      ...SAMPLE_EVENT_TYPES.map(({ name }, index) =>
        endpoint(name, name, index === 0 ? [{ cause: "paused", fromHoursAgo: 170 }] : []),
      ),
    ],
  };
  return { events: Math.ceil(FULL_SIZE.deliveries / FAN_OUT / shrink), tenants: [large, ...others] };
}
