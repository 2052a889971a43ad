import { uuidTime } from "@/lib/contract/ids";
import { firstDueAt, isInternalSlaMiss } from "./sla-attribution";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/attempt-outcome";
import type { NextState } from "@/lib/pipeline/delivery/retries/classify-attempt";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { countAttempt, deliveryTimeCounter, incrementCount, SLA_TARGET_MS, type Counts } from "./counts";
import { Tallies, type RollupKey, type Tally } from "./tally";

/** Positions in the queue, by the counter that each adds to if the statement did end its delivery. */
type Endings = Record<string, number[]>;

type Packed = [tenantId: number, endpointId: string, eventType: string, startMs: number, Counts, Endings?];

/** A row of `rollup_deltas`. */
export interface RollupDelta {
  tallies: string;
  /** Null if every ending took place. */
  ended: number[] | null;
}

export const ROLLUP_DELTA_JSON = sql`json_build_object('tallies', tallies, 'ended', ended)`;

function append(tallies: Tally[], endings: Map<Tally, Endings>, ended: Statement): Statement {
  const packed = tallies.map((tally): Packed => {
    const { tenantId, endpointId, eventType, startMs, counts } = tally;
    return [tenantId, endpointId, eventType, startMs, counts, endings.get(tally)];
  });
  const tenantIds = [...new Set(tallies.map(({ tenantId }) => tenantId))];
  return sql`
    INSERT INTO rollup_deltas (tenant_ids, tallies, ended)
    VALUES (${`{${tenantIds.join()}}`}::int[], ${JSON.stringify(packed)}::text, ${ended})`;
}

/**
 * The part of the recording statement that counts the outcomes, as one row. Every attempt is logged, but under a
 * revoked lease or after a cancellation it ends no delivery. Only that statement's `ended` shows which deliveries
 * ended.
 */
export function countOutcomes(outcomes: AttemptOutcome[]): Statement {
  const tallies = new Tallies();
  const endings = new Map<Tally, Endings>();
  let expected = 0;
  for (const outcome of outcomes) {
    const {
      tenantId,
      lane,
      delivery,
      attempt,
      classification,
      deliverAt,
      internalWaitMs = 0,
      isInternalFailure,
    } = outcome;
    const source = { tenantId, endpointId: lane, eventType: delivery.eventType };
    const startedAt = uuidTime(attempt.id);
    const { durationMs, response, failure } = attempt;
    countAttempt(tallies.at(source, startedAt).counts, {
      durationMs,
      httpStatus: response?.status,
      errorType: failure?.type,
    });

    const createdAt = uuidTime(delivery.deliveryId);
    const firstDue = firstDueAt(delivery.deliveryId, deliverAt);
    const waitMs = startedAt + durationMs - firstDue;
    const missedByInternalFailure =
      isInternalFailure && wasLastAttemptWithinSla(waitMs - durationMs, waitMs, classification.nextState);
    // After a miss, a retry falls due too late to count as well, unless it is expedited to within the 30 s.
    const wasDueInTime = delivery.attempts === 0 || delivery.dueAt - firstDue <= SLA_TARGET_MS;
    if (wasDueInTime && (missedByInternalFailure || isInternalSlaMiss(internalWaitMs, waitMs)))
      incrementCount(tallies.at(source, createdAt).counts, "own_misses");
    const { status } = classification.nextState;
    if (status === "pending") continue;
    const tally = tallies.at(source, createdAt);
    const ending = endings.get(tally) ?? {};
    (ending[status === "delivered" ? deliveryTimeCounter(waitMs) : status] ??= []).push(delivery.position);
    endings.set(tally, ending);
    expected++;
  }
  const ended =
    expected === 0
      ? sql`NULL`
      : sql`(SELECT CASE WHEN count(*) < ${expected}::int THEN coalesce(array_agg(position), '{}') END FROM ended)`;
  return sql`counted AS (${append(tallies.all, endings, ended)})`;
}

/** Whether a failed attempt that ran between these times after its delivery was due was the last chance to meet the SLA. */
export const wasLastAttemptWithinSla = (fromMs: number, untilMs: number, nextState: NextState) =>
  fromMs <= SLA_TARGET_MS && (nextState.status !== "pending" || untilMs + nextState.delayMs > SLA_TARGET_MS);

export interface EndedDelivery extends RollupKey {
  deliveryId: string;
  status: "dead_lettered" | "cancelled";
}

/** Counts deliveries that ended without an attempt, in the transaction that ended them. */
export async function countEndedDeliveries(transaction: Sql, deliveries: EndedDelivery[]): Promise<void> {
  if (deliveries.length === 0) return;
  const tallies = new Tallies();
  for (const ended of deliveries)
    incrementCount(tallies.at(ended, uuidTime(ended.deliveryId)).counts, ended.status);
  await transaction.query(append(tallies.all, new Map(), sql`NULL`));
}

/** `tallies` for a row of `rollup_deltas` that counts one delivery which ended without an attempt. */
export function talliesOfEnded(ended: EndedDelivery): string {
  const { tenantId, endpointId, eventType, startMs } = new Tallies().at(ended, uuidTime(ended.deliveryId));
  return JSON.stringify([
    [tenantId, endpointId, eventType, startMs, { [ended.status]: 1 }],
  ] satisfies Packed[]);
}

export function talliesOf(delta: RollupDelta): Tally[] {
  const ended = delta.ended && new Set(delta.ended);
  return (JSON.parse(delta.tallies) as Packed[]).map((packed) => {
    const [tenantId, endpointId, eventType, startMs, counts, endings] = packed;
    for (const [name, positions] of Object.entries(endings ?? {})) {
      const { length } = ended ? positions.filter((position) => ended.has(position)) : positions;
      if (length > 0) incrementCount(counts, name, length);
    }
    return { tenantId, endpointId, eventType, startMs, counts };
  });
}
