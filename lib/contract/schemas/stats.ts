import { z } from "zod";
import { attemptCause } from "./delivery";
import { endpoint } from "./endpoint";
import { tenantId, time } from "./primitives";
import { tenant } from "./tenant";

const share = (description: string) => z.number().min(0).max(1).nullable().meta({ description });

const percentiles = (description: string) =>
  z.object({ p50: z.number(), p95: z.number(), p99: z.number() }).nullable().meta({ description });

const attempts = z
  .object({ succeeded: z.int(), failed: z.int() })
  .meta({ description: "Those that began in the period, retries included." });

const successRate = share("Of the attempts. Null if there were none.");
const latency = percentiles("Of the attempts that got a reply or timed out waiting for one, to within 5%.");

export const figures = z
  .object({
    deliveries: z
      .object({ delivered: z.int(), pending: z.int(), dead_lettered: z.int(), cancelled: z.int() })
      .meta({ description: "Those created in the period, by their status now." }),
    attempts,
    success_rate: successRate,
    latency_ms: latency,
    time_to_deliver_ms: percentiles("Of the delivered ones, from when each was first due, to within 5%."),
    delivered_within_30s: share(
      "Of those delivered, dead-lettered, or pending for longer than that. Null if there are none.",
    ),
  })
  .meta({ id: "Figures" });

export type Figures = z.output<typeof figures>;

const errors = z
  .array(z.object({ cause: attemptCause, count: z.int() }))
  .meta({ description: "Failed attempts by cause, the commonest first." });

const period = { since: time, until: time };

export const stats = z
  .object({
    ...period,
    step_s: z.int(),
    totals: figures,
    errors,
    series: z
      .array(z.object({ ...period, ...figures.shape }))
      .meta({ description: "One for every step, oldest first." }),
  })
  .meta({ id: "Stats" });

export type StatsResponse = z.output<typeof stats>;

export const HEALTH_STATES = ["failing", "degraded", "healthy", "idle"] as const;
export type HealthState = (typeof HEALTH_STATES)[number];

const health = z.object({
  state: z.enum(HEALTH_STATES),
  attempts,
  success_rate: successRate,
  latency_ms: latency,
  errors,
  traffic_share: share("Its part of all the attempts that the list could show."),
  backlog: z.int().meta({ description: "Pending deliveries, without those scheduled for later." }),
  backlog_since: time.nullable().meta({ description: "Since when the oldest of them has waited." }),
  dead_letters: z.int().meta({ description: "Those not replayed, of any age." }),
  activity: z.array(attempts).meta({ description: "One for every step, oldest first." }),
});

export type Health = z.output<typeof health>;

export const tenantHealth = z
  .object({
    tenant: tenantId,
    name: z.string(),
    status: tenant.shape.status,
    failing_endpoints: z.int().meta({ description: "Those without a success for five minutes of failures." }),
    disabled_endpoints: z.int(),
    ...health.shape,
  })
  .meta({ id: "TenantHealth" });

export type TenantHealth = z.output<typeof tenantHealth>;

export const endpointHealth = z
  .object({
    endpoint_id: endpoint.shape.id,
    ...endpoint.pick({ tenant: true, url: true, description: true, status: true, failing_since: true }).shape,
    ...health.shape,
  })
  .meta({ id: "EndpointHealth" });

export type EndpointHealth = z.output<typeof endpointHealth>;

export const healthPage = <Row extends z.ZodType>(row: Row) =>
  z.object({
    ...period,
    step_s: z.int(),
    states: z
      .object({ failing: z.int(), degraded: z.int(), healthy: z.int(), idle: z.int() })
      .meta({ description: "How many are in each state, whatever the filters." }),
    data: z.array(row),
    next_cursor: z.string().nullable(),
  });
