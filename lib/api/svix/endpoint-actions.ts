import { z } from "zod";
import { invalidField } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import type { ResponseOf } from "@/lib/contract/operation";
import type { operations } from "@/lib/contract/operations";
import { RawJson } from "@/lib/contract/raw-json";
import { eventType, time } from "@/lib/contract/schemas/primitives";
import type { ReplaySource } from "@/lib/contract/schemas/task";
import { testEndpoint } from "@/lib/features/endpoints/test";
import { findExample } from "@/lib/features/event-types/example";
import { createReplay } from "@/lib/features/replays/create";
import type { Caller, Context } from "@/lib/features/common/service";
import { getStats } from "@/lib/features/stats/get";
import { countReplayedFailures } from "@/lib/features/svix/deliveries";
import { ENDPOINT_PATH, unsupported } from "./fields";
import { endpointIdOf, type Params } from "./lookups";
import { readRoute, callIdempotent, route } from "./route";
import { STATUS } from "./statuses";
import { presentTask } from "./tasks";

const STATS_MS = 28 * 86_400_000;

const period = z.strictObject({ since: time, until: time.nullish() });
const unsupportedFilter = unsupported("A bulk replay can be filtered only by status and by one event type.");

const bulkReplayIn = period.extend({
  eventTypes: z
    .array(eventType)
    .max(1, "A bulk replay accepts one event type. Start a separate replay for each type.")
    .nullish(),
  status: z.literal([STATUS.success, STATUS.fail]).nullish(),
  channel: unsupportedFilter,
  tag: unsupportedFilter,
  statusCodeClass: unsupportedFilter,
});

type Replay = z.output<typeof bulkReplayIn> & Params<"endpoint_id">;

const replayHandler =
  (sourcesOf: (input: Replay) => ReplaySource[]) =>
  async (input: Replay, caller: Caller, context: Context) => {
    const { app_id: tenant, since, until, eventTypes } = input;
    const endpoint_id = await endpointIdOf(input, caller, context);
    const selection = {
      tenant,
      endpoint_id,
      since,
      until,
      event_type: eventTypes?.[0],
      include: sourcesOf(input),
    };
    return callIdempotent(createReplay, { ...selection, dry_run: false }, caller, context, (replay) =>
      presentTask(replay as ResponseOf<typeof operations.replays.get>),
    );
  };

function sourcesWith({ status }: Replay): ReplaySource[] {
  if (status == null) return ["dead_lettered", "delivered"];
  return [status === STATUS.success ? "delivered" : "dead_lettered"];
}

const statsQuery = z.strictObject({ since: time.optional(), until: time.optional() });

type StatsInput = z.output<typeof statsQuery> & Params<"endpoint_id">;

async function statsOf(input: StatsInput, caller: Caller, context: Context) {
  const { until, since = new Date((until ? Date.parse(until) : Date.now()) - STATS_MS).toISOString() } =
    input;
  const endpoint_id = await endpointIdOf(input, caller, context);
  return {
    ...(await getStats({ endpoint_id, since, until }, caller, context)),
    endpointId: uuidOf(endpoint_id),
  };
}

const action = { method: "POST", permission: "replay", status: 202 } as const;

export const actionRoutes = [
  route(
    { ...action, path: `${ENDPOINT_PATH}/recover`, body: period },
    replayHandler(() => ["dead_lettered"]),
  ),
  route(
    { ...action, path: `${ENDPOINT_PATH}/replay-missing`, body: period },
    replayHandler(() => ["backfill"]),
  ),
  route({ ...action, path: `${ENDPOINT_PATH}/bulk-replay`, body: bulkReplayIn }, replayHandler(sourcesWith)),
  route(
    {
      ...action,
      path: `${ENDPOINT_PATH}/send-example`,
      permission: "manage_endpoints",
      body: z.strictObject({ eventType, exampleIndex: z.int().min(0).default(0) }),
    },
    async (input, caller, context) => {
      const { eventType: type, exampleIndex } = input;
      const id = await endpointIdOf(input, caller, context);
      const sample = await findExample(context.db, type, { endpointId: uuidOf(id) });
      const examples = new RawJson(sample.schema ?? "{}").children.get("examples");
      const text = exampleIndex === 0 ? sample.example : examples?.children.get(String(exampleIndex))?.text;
      if (text === undefined) {
        const field = exampleIndex === 0 ? "eventType" : "exampleIndex";
        throw invalidField(
          field,
          `${type} has no such example. Add one to the "examples" of the type's schema.`,
        );
      }
      const payload = new RawJson(text);
      const attempt = await testEndpoint({ id, type, data: payload }, caller, context);
      return {
        id: attempt.request_headers["webhook-id"],
        eventType: type,
        payload,
        timestamp: attempt.attempted_at,
      };
    },
  ),
  readRoute({ path: `${ENDPOINT_PATH}/stats`, query: statsQuery }, async (input, caller, context) => {
    const stats = await statsOf(input, caller, context);
    const { delivered, pending, dead_lettered, cancelled } = stats.totals.deliveries;
    // A replayed failure counts under the status of its replay. The totals can lag behind the dead letters.
    const fail = Math.max(
      0,
      dead_lettered - (await countReplayedFailures(context.db, stats.endpointId, stats)),
    );
    return { success: delivered, pending, sending: 0, fail, canceled: cancelled };
  }),
  readRoute({ path: `${ENDPOINT_PATH}/attempt-stats`, query: statsQuery }, async (input, caller, context) => {
    const { attempts, deliveries } = (await statsOf(input, caller, context)).totals;
    return { success: attempts.succeeded, fail: attempts.failed, canceled: deliveries.cancelled };
  }),
];
