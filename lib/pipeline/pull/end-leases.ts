import { publicId, uuidTime } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import { logAttempt } from "@/lib/pipeline/telemetry/log-attempt";
import {
  classifyWithoutLaneState,
  type Classification,
} from "@/lib/pipeline/delivery/retries/classify-attempt";
import { classifyTransformFailure } from "@/lib/pipeline/delivery/retries/transform-failure";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import { uuidArray } from "@/lib/pipeline/delivery/sql/fragments";
import { recordAttempts } from "@/lib/pipeline/delivery/sql/record-attempts";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/attempt-outcome";
import { meterOf } from "@/lib/pipeline/telemetry/meters";
import { sql, type Database, type Statement } from "@/lib/platform/database/database";
import type { Exchange } from "@/lib/platform/http-client/exchange";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { Failure } from "@/lib/platform/sandbox/protocol";
import { lockEndpoint, type LockedEndpoint } from "./lock-endpoint";
import { releasePullLeases, matchesLeases, removePullLeases, type PullLease } from "./sql/pull-leases";

export type PullRuntime = Omit<Runtime, "db"> & { db: Pick<Database, "transaction"> };

/** How a lease ended, and what that means for its delivery. */
interface LeaseResult {
  failure: Exchange["failure"];
  classify(delivery: ClaimedDelivery, config: DeliveryConfig): Classification;
}

const EXPIRY_BATCH_SIZE = 500;

const ACKNOWLEDGED: LeaseResult = {
  failure: null,
  classify: () => ({ nextState: { status: "delivered" }, notices: [], stateChanged: false }),
};

const EXPIRED: LeaseResult = {
  failure: {
    type: "lease_expired",
    message:
      "The delivery was pulled, but not acknowledged before its lease expired. Acknowledge sooner, or raise lease_s.",
  },
  classify: (delivery, config) =>
    classifyWithoutLaneState(
      config,
      { delivery, isProbe: false, startedAt: 0, response: null },
      Date.now(),
      Math.random(),
    ),
};

export async function acknowledge(runtime: PullRuntime, lane: string, deliveryIds: string[]): Promise<void> {
  await endLeases(runtime, lane, sql`delivery_id = ANY(${uuidArray(deliveryIds)})`, ACKNOWLEDGED);
}

export async function recordTransformFailure(
  runtime: PullRuntime,
  lane: string,
  lease: PullLease,
  failure: Failure,
): Promise<void> {
  await endLeases(runtime, lane, matchesLeases([lease]), {
    failure,
    classify: (delivery) => classifyTransformFailure(failure, delivery),
  });
}

/** Records each lease as an attempt, and returns the number of leases. */
async function endLeases(
  runtime: PullRuntime,
  lane: string,
  condition: Statement,
  result: LeaseResult,
): Promise<number> {
  const { db, settings, processName, log, queues } = runtime;
  const { count, outcomes, tier } = await db.transaction(async (transaction) => {
    const endpoint = await lockEndpoint(transaction, lane);
    const leases = await removePullLeases(transaction, lane, condition);
    // A deleted endpoint's history may be being purged.
    if (!endpoint || endpoint.deletedAt || leases.length === 0) return { count: leases.length, outcomes: [] };
    const config = deliveryConfigOf(settings, endpoint);
    const outcomes = leases.map((lease) => outcomeOf(endpoint, config, lease, result));
    await recordAttempts(transaction, null, processName, outcomes);
    return { count: leases.length, outcomes, tier: endpoint.tier };
  });
  for (const outcome of outcomes) logAttempt(log, outcome);
  if (tier) for (const outcome of outcomes) meterOf(tier).recorded(outcome);
  if (outcomes.some(({ delivery }) => result.failure || delivery.chain !== null)) queues.wakeLanes([lane]);
  return count;
}

const expiredOn = (lane: string) => sql`endpoint_id = ${lane}::uuid AND expires_at < now()`;

/** Works round-robin in batches, so that an endpoint with many expired leases does not delay the others. */
export async function expirePullLeases(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const found = await runtime.db.query<{ lane: string; unsigned: boolean }>(sql`
    SELECT endpoint_id AS lane, bool_or(handed IS NULL) AS unsigned FROM pull_leases WHERE expires_at < now() GROUP BY 1`);
  // The pull failed before it responded, so no receiver has seen these deliveries.
  for (const { lane } of found.filter(({ unsigned }) => unsigned)) {
    await releasePullLeases(runtime.db, sql`${expiredOn(lane)} AND handed IS NULL`);
    runtime.queues.wakeLanes([lane]);
  }
  const lanes = found.map(({ lane }) => lane);
  for (const lane of lanes) {
    if (signal.aborted) return;
    const batch = sql`delivery_id = ANY(ARRAY(
      SELECT delivery_id FROM pull_leases WHERE ${expiredOn(lane)} AND handed IS NOT NULL LIMIT ${EXPIRY_BATCH_SIZE}::int
    ))`;
    if ((await endLeases(runtime, lane, batch, EXPIRED)) === EXPIRY_BATCH_SIZE) lanes.push(lane);
  }
}

function outcomeOf(
  { id: lane, tenantId, suspension, holdReleasedAt }: LockedEndpoint,
  config: DeliveryConfig,
  { attemptId, delivery, handed }: PullLease,
  { failure, classify }: LeaseResult,
): AttemptOutcome {
  const [startedAt, at] = [uuidTime(attemptId), Date.now()];
  return {
    lane,
    tenantId,
    delivery,
    attempt: {
      id: attemptId,
      deliveryId: delivery.deliveryId,
      number: delivery.attempts + 1,
      url: `/v1/endpoints/${publicId("ep", lane)}/pull`,
      ownHeaders: handed?.ownHeaders ?? {},
      format: handed?.format,
      ownBody: handed?.body === undefined ? undefined : Buffer.from(handed.body, "base64"),
      response: null,
      failure,
      durationMs: Math.max(at - startedAt, 0),
      timing: {},
    },
    classification: classify(delivery, config),
    state: undefined,
    at,
    deliverAt: handed?.deliverAt ?? null,
    suspension,
    holdReleasedAt: holdReleasedAt ?? undefined,
  };
}
