import { publicId, uuidTime } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configOf } from "@/lib/engine/endpoint";
import { logOutcome } from "@/lib/engine/lanes/log-outcome";
import { judgeAlone, type Verdict } from "@/lib/engine/policy/judge";
import { judgeUnsent } from "@/lib/engine/policy/unsent";
import type { Claimed } from "@/lib/engine/sql/claim";
import { uuids } from "@/lib/engine/sql/fragments";
import { record, type Outcome } from "@/lib/engine/sql/record";
import { meterOf } from "@/lib/engine/telemetry/meters";
import { sql, type Database, type Statement } from "@/lib/infra/database/database";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Exchange } from "@/lib/infra/outbound/exchange";
import type { Runtime } from "@/lib/infra/runtime";
import type { Failure } from "@/lib/infra/transformer/protocol";
import { lockEndpoint } from "./lock-endpoint";
import { giveBack, isOneOf, removeLeases, type PullLease } from "./sql";

export type PullRuntime = Omit<Runtime, "db"> & { db: Pick<Database, "transaction"> };

/** How a lease ended, and what that means for its delivery. */
interface Ending {
  failure: Exchange["failure"];
  verdictOn(delivery: Claimed, config: DeliveryConfig): Verdict;
}

const EXPIRY_PAGE = 500;

const ACKNOWLEDGED: Ending = {
  failure: null,
  verdictOn: () => ({ fate: { status: "delivered" }, notices: [], stateChanged: false }),
};

const EXPIRED: Ending = {
  failure: {
    type: "lease_expired",
    message:
      "It was pulled, but not acknowledged before its lease ran out. Acknowledge sooner, or raise lease_s.",
  },
  verdictOn: (delivery, config) =>
    judgeAlone(config, { delivery, isProbe: false, startedAt: 0, reply: null }, Date.now(), Math.random()),
};

export async function acknowledge(runtime: PullRuntime, lane: string, deliveryIds: string[]): Promise<void> {
  await settle(runtime, lane, sql`delivery_id = ANY(${uuids(deliveryIds)})`, ACKNOWLEDGED);
}

export async function failUnsent(
  runtime: PullRuntime,
  lane: string,
  lease: PullLease,
  failure: Failure,
): Promise<void> {
  await settle(runtime, lane, isOneOf([lease]), {
    failure,
    verdictOn: (delivery) => judgeUnsent(failure, delivery),
  });
}

/** Ends leases as attempts, and gives how many there were. */
async function settle(runtime: PullRuntime, lane: string, which: Statement, ending: Ending): Promise<number> {
  const { db, settings, processName, log, queues } = runtime;
  const { count, outcomes, tier } = await db.transaction(async (transaction) => {
    const endpoint = await lockEndpoint(transaction, lane);
    const leases = await removeLeases(transaction, lane, which);
    // A deleted endpoint's history may be being purged.
    if (!endpoint || endpoint.deletedAt || leases.length === 0) return { count: leases.length, outcomes: [] };
    const config = configOf(settings, endpoint);
    const outcomes = leases.map((lease) => outcomeOf(endpoint, config, lease, ending));
    await record(transaction, null, processName, outcomes);
    return { count: leases.length, outcomes, tier: endpoint.tier };
  });
  for (const outcome of outcomes) logOutcome(log, outcome);
  if (tier) for (const outcome of outcomes) meterOf(tier).recorded(outcome);
  if (outcomes.some(({ delivery }) => ending.failure || delivery.chain !== null)) queues.wakeLanes([lane]);
  return count;
}

const expiredOn = (lane: string) => sql`endpoint_id = ${lane}::uuid AND expires_at < now()`;

/** A page for each endpoint in turn, so that one with very many delays no other. */
export async function expireLeases(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const found = await runtime.db.query<{ lane: string; unsigned: boolean }>(sql`
    SELECT endpoint_id AS lane, bool_or(handed IS NULL) AS unsigned FROM pull_leases WHERE expires_at < now() GROUP BY 1`);
  // Their pull failed before it could answer, so no receiver has seen them.
  for (const { lane } of found.filter(({ unsigned }) => unsigned)) {
    await giveBack(runtime.db, sql`${expiredOn(lane)} AND handed IS NULL`);
    runtime.queues.wakeLanes([lane]);
  }
  const lanes = found.map(({ lane }) => lane);
  for (const lane of lanes) {
    if (signal.aborted) return;
    const page = sql`delivery_id = ANY(ARRAY(
      SELECT delivery_id FROM pull_leases WHERE ${expiredOn(lane)} AND handed IS NOT NULL LIMIT ${EXPIRY_PAGE}::int
    ))`;
    if ((await settle(runtime, lane, page, EXPIRED)) === EXPIRY_PAGE) lanes.push(lane);
  }
}

function outcomeOf(
  { id: lane, tenantId }: Endpoint,
  config: DeliveryConfig,
  { attemptId, delivery, handed }: PullLease,
  { failure, verdictOn }: Ending,
): Outcome {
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
      reply: null,
      failure,
      durationMs: Math.max(at - startedAt, 0),
      timing: {},
    },
    verdict: verdictOn(delivery, config),
    state: undefined,
    at,
    deliverAt: handed?.deliverAt ?? null,
  };
}
