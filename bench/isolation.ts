import { setTimeout as sleep } from "node:timers/promises";
import { publicId } from "@/lib/contract/ids";
import { ApiError, RawJson, type Client } from "@/sdk";
import type { Load } from "./load/load";
import { orders } from "./load/payloads";
import { EVENT_TYPE, publishesOf } from "./load/traffic";
import type { LoadPattern, Phase, SetUpContext } from "./phase";

const EVENTS_PER_SECOND = 200;
const NOISY_TENANT = "noisy";
const NOISY_TYPE = "noise.made";
const TIMEOUT_MS = 60_000;

const ORDER_EXPRESSION = '{"units": $sum(data.lines.quantity), "order": data}';
const ORDER_SCHEMA = {
  type: "object",
  required: ["number", "currency", "lines"],
  properties: {
    number: { type: "integer" },
    currency: { enum: ["EUR", "USD"] },
    lines: { items: { required: ["sku"], properties: { sku: { type: "string", pattern: "^[0-9a-f]+$" } } } },
  },
};

/** Sets up the noisy tenant. The returned load rejects unless the tenant really hit a limit. */
type Noise = (context: SetUpContext) => Promise<LoadPattern>;

async function enforceSchema(api: Client, name: string, schema: Record<string, unknown>): Promise<void> {
  await api.eventTypes.put({ name, validate: true });
  await api.eventTypes.putVersion({ name, version: "1", schema });
}

const isWithin = (load: Load, seconds: number) => load.elapsedMs < seconds * 1000;

export const runawayExpression: Noise = async ({ api, origin, signal }) => {
  const tenant = NOISY_TENANT;
  const config = { transformation: "($loop := function($n) { $loop($n + 1) }; $loop(0))" };
  await api.endpoints.create({ tenant, url: `${origin}/0`, event_types: ["*"], config });
  return async (load, seconds) => {
    // Each event takes at least a second, so this backlog outlasts the phase.
    const events = Array.from({ length: Math.ceil(seconds) + 1 }, () => ({
      tenant,
      type: NOISY_TYPE,
      data: {},
    }));
    await api.events.publishBatch({ events });
    await sleep(seconds * 1000, undefined, { signal });
    while ((await api.deliveries.list({ tenant, failed_with: "transformation_timeout" })).data.length === 0) {
      if (load.elapsedMs > seconds * 1000 + TIMEOUT_MS)
        throw new Error("The runaway expression never timed out.");
      await sleep(500, undefined, { signal });
    }
  };
};

export const slowSchema: Noise = async ({ api }) => {
  const count = 20_000;
  await enforceSchema(api, NOISY_TYPE, { items: { enum: Array.from({ length: count }, (_, n) => [n]) } });
  // Every item matches only the last value of the enum, so validation runs into its timeout.
  const data = new RawJson(JSON.stringify(Array(count).fill([count - 1])));
  async function publishUntil(load: Load, seconds: number): Promise<void> {
    do {
      const error = await api.events.publish({ tenant: NOISY_TENANT, type: NOISY_TYPE, data }).then(
        () => new Error("The slow schema was validated within its timeout."),
        (error: unknown) => error,
      );
      // The data is valid, so a 422 can only be the timeout.
      if (!(error instanceof ApiError && error.status === 422)) throw error;
    } while (isWithin(load, seconds));
  }
  return (load, seconds) => Promise.all(Array.from({ length: 4 }, () => publishUntil(load, seconds)));
};

/**
 * Every measured event is validated and transformed, so it needs both of the pools that a noisy tenant can occupy.
 * The noise begins after the warm-up, so that the measurement includes the time before the tenant first hits a limit.
 */
export const otherTenantsBeside = (noise?: Noise): Phase => ({
  contender: "hookhaul",
  groups: [{ tenants: 10, endpointsEach: 1 }],
  prepare(tenants) {
    const next = publishesOf(tenants, { payloads: orders(100, 1024), batchSize: 1 });
    const steady: LoadPattern = (load, seconds) =>
      load.pace(next, EVENTS_PER_SECOND, () => isWithin(load, seconds));
    let noisy: LoadPattern | undefined;
    return {
      async setUp(context) {
        const { api, endpoints } = context;
        for (const { id } of endpoints) {
          await api.endpoints.update({
            id: publicId("ep", id),
            config: { transformation: ORDER_EXPRESSION },
          });
        }
        await enforceSchema(api, EVENT_TYPE, ORDER_SCHEMA);
        await api.tenants.put({ id: NOISY_TENANT, name: NOISY_TENANT });
        noisy = await noise?.(context);
      },
      warmUp: steady,
      play: (load, seconds) => Promise.all([steady(load, seconds), noisy?.(load, seconds)]),
    };
  },
});
