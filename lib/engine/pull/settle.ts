import { publicId, uuidTime } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configOf } from "@/lib/engine/endpoint";
import { logOutcome } from "@/lib/engine/lanes/log-outcome";
import { judgeAlone, type Verdict } from "@/lib/engine/policy/judge";
import { record, type Outcome } from "@/lib/engine/sql/record";
import { meterOf } from "@/lib/engine/telemetry/meters";
import { sql, type Database, type Statement } from "@/lib/infra/database/database";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Exchange } from "@/lib/infra/outbound/exchange";
import type { Runtime } from "@/lib/infra/runtime";
import { lockEndpoint } from "./lock-endpoint";
import { removeLeases, type PullLease } from "./sql";

type Failure = Exchange["failure"];

export type PullRuntime = Omit<Runtime, "db"> & { db: Pick<Database, "transaction"> };

const EXPIRY_PAGE = 500;
const ACKNOWLEDGED: Verdict = { fate: { status: "delivered" }, notices: [], stateChanged: false };
const LEASE_EXPIRED: Failure = {
  type: "lease_expired",
  message:
    "It was pulled, but not acknowledged before its lease ran out. Acknowledge sooner, or raise lease_s.",
};

/** Ends leases as attempts, which succeeded unless there is a `failure`. Gives how many there were. */
export async function settle(
  runtime: PullRuntime,
  lane: string,
  which: Statement,
  failure: Failure,
): Promise<number> {
  const { db, settings, processName, log, queues } = runtime;
  const { count, outcomes, tier } = await db.transaction(async (transaction) => {
    const endpoint = await lockEndpoint(transaction, lane);
    const leases = await removeLeases(transaction, lane, which);
    // A deleted endpoint's history may be being purged.
    if (!endpoint || endpoint.deletedAt || leases.length === 0) return { count: leases.length, outcomes: [] };
    const config = configOf(settings, endpoint);
    const outcomes = leases.map((lease) => outcomeOf(endpoint, config, lease, failure));
    await record(transaction, null, processName, outcomes);
    return { count: leases.length, outcomes, tier: endpoint.tier };
  });
  for (const outcome of outcomes) logOutcome(log, outcome);
  if (tier) for (const outcome of outcomes) meterOf(tier).recorded(outcome);
  if (outcomes.some(({ delivery }) => failure || delivery.chain !== null)) queues.wakeLanes([lane]);
  return count;
}

/** A page for each endpoint in turn, so that one with very many delays no other. */
export async function expireLeases(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const found = await runtime.db.query<{ lane: string }>(
    sql`SELECT DISTINCT endpoint_id AS lane FROM pull_leases WHERE expires_at < now()`,
  );
  const lanes = found.map(({ lane }) => lane);
  for (const lane of lanes) {
    if (signal.aborted) return;
    const page = sql`delivery_id = ANY(ARRAY(
      SELECT delivery_id FROM pull_leases WHERE endpoint_id = ${lane}::uuid AND expires_at < now()
      LIMIT ${EXPIRY_PAGE}::int
    ))`;
    if ((await settle(runtime, lane, page, LEASE_EXPIRED)) === EXPIRY_PAGE) lanes.push(lane);
  }
}

function outcomeOf(
  { id: lane, tenantId }: Endpoint,
  config: DeliveryConfig,
  { attemptId, delivery, handed }: PullLease,
  failure: Failure,
): Outcome {
  const [startedAt, at] = [uuidTime(attemptId), Date.now()];
  const trial = { delivery, isProbe: false, startedAt, reply: null };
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
      reply: null,
      failure,
      durationMs: Math.max(at - startedAt, 0),
      timing: {},
    },
    verdict: failure ? judgeAlone(config, trial, at, Math.random()) : ACKNOWLEDGED,
    state: undefined,
    at,
    deliverAt: handed?.deliverAt ?? null,
  };
}
