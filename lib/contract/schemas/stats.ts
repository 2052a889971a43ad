import { z } from "zod";
import { HEALTH_PROBLEMS, HEALTH_STATES } from "@/lib/contract/health";
import { attemptCause } from "./delivery";
import { endpoint } from "./endpoint";
import { tenantId, time } from "./primitives";
import { tenant } from "./tenant";

export const share = (description: string) => z.number().min(0).max(1).nullable().describe(description);

const percentiles = (description: string) =>
  z.object({ p50: z.number(), p95: z.number(), p99: z.number() }).nullable().describe(description);

const attempts = z
  .object({ succeeded: z.int(), failed: z.int() })
  .describe("Attempts that started in the period, retries included.");

const successRate = share("The share of attempts that succeeded. Null if there were no attempts.");
const latency = percentiles(
  "The duration of attempts that got a response or timed out waiting for it. Accurate to 5%.",
);

const deliveries = z
  .object({ delivered: z.int(), pending: z.int(), dead_lettered: z.int(), cancelled: z.int() })
  .describe("Deliveries created in the period, by current status.");

export type DeliveryCounts = z.output<typeof deliveries>;

export const figures = z
  .object({
    deliveries,
    outstanding_dead_letters: z
      .int()
      .describe("How many of the `dead_lettered` deliveries are still to be replayed or dismissed."),
    attempts,
    success_rate: successRate,
    latency_ms: latency,
    time_to_deliver_ms: percentiles(
      "The time from when an event was first due until it was delivered, without late replays. Accurate to 5%.",
    ),
    delivered_within_30s: share(
      "The share delivered within 30 seconds, among deliveries that are delivered, dead-lettered or pending for over 30 seconds. Late replays are left out. Null if there are none.",
    ),
  })
  .meta({ id: "Figures" });

export type Figures = z.output<typeof figures>;

const errors = z
  .array(z.object({ cause: attemptCause, count: z.int() }))
  .describe("Failed attempts by cause, most common first.");

const period = { since: time, until: time };

export const stats = z
  .object({
    ...period,
    step_s: z.int(),
    totals: figures,
    errors,
    series: z
      .array(z.object({ ...period, ...figures.shape }))
      .describe("One entry for each time bucket, oldest first."),
  })
  .meta({ id: "Stats" });

export type StatsResponse = z.output<typeof stats>;

export const deliveryHistogram = z
  .object({
    ...period,
    totals: deliveries.nullable().describe("Null if the period is too large to count exactly."),
    series: z
      .array(z.object({ ...period, deliveries }))
      .describe("One entry for each time bucket, oldest first. Empty if `totals` is null."),
  })
  .meta({ id: "DeliveryHistogram" });

const health = z.object({
  state: z.enum(HEALTH_STATES).describe("The health now, whatever the `period`."),
  problem: z.enum(HEALTH_PROBLEMS).nullable().describe("The reason for a `failing` or `degraded` state."),
  attempts,
  success_rate: successRate,
  latency_ms: latency,
  errors,
  traffic_share: share("This row's share of the attempts of all rows that the list can show."),
  backlog: z.int().describe("Pending deliveries, excluding those scheduled for later."),
  backlog_since: time.nullable().describe("When the oldest delivery in the backlog started waiting."),
  dead_letters: z.int().describe("Dead letters of any age that are still to be replayed or dismissed."),
  activity: z.array(attempts).describe("One entry for each time bucket, oldest first."),
});

export type Health = z.output<typeof health>;

export const tenantHealth = z
  .object({
    tenant: tenantId,
    name: z.string(),
    status: tenant.shape.status,
    failing_endpoints: z.int().describe("Endpoints that are failing, other than the disabled ones."),
    disabled_endpoints: z.int(),
    ...health.shape,
  })
  .meta({ id: "TenantHealth" });

export type TenantHealth = z.output<typeof tenantHealth>;

export const endpointHealth = z
  .object({
    endpoint_id: endpoint.shape.id,
    ...endpoint.pick({
      tenant: true,
      url: true,
      description: true,
      status: true,
      failing_since: true,
      last_failure: true,
    }).shape,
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
      .describe("The number of rows in each state, ignoring the filters."),
    data: z.array(row),
    next_cursor: z.string().nullable(),
  });
