import { causeName } from "@/lib/contract/attempt-errors";
import { createdAt, newUuid, publicId } from "@/lib/contract/ids";
import type { Verdict } from "@/lib/engine/policy/judge";
import type { LaneState } from "@/lib/engine/policy/lane-state";
import { countOutcomes } from "@/lib/engine/rollups/deltas";
import type { Attempt } from "@/lib/engine/webhook/attempt";
import { sql, type Sql, type Statement } from "@/lib/infra/database/database";
import { Prisma } from "@/lib/infra/database/generated/client";
import type { Claimed } from "./claim";
import { idIsAmong, leaseIsHeld, NOW, uuids } from "./fragments";

export interface Outcome {
  lane: string;
  tenantId: number;
  delivery: Claimed;
  attempt: Attempt;
  verdict: Verdict;
  /** The lane's state as of this outcome, if the verdict changed it. */
  state: LaneState | undefined;
  at: number;
  deliverAt: number | null;
  /** How long the attempt waited for Hookhaul. Unset where the receiver chose the time. */
  ownMs?: number;
  /** It failed in Hookhaul or in its egress proxy. */
  isOwnFailure?: boolean;
}

const HELD = sql`(SELECT held FROM lease)`;
const idOf = ({ delivery }: Outcome) => delivery.deliveryId;
const idsOf = (outcomes: Outcome[]) => uuids(outcomes.map(idOf));

/**
 * Logs attempts and acts on their verdicts, all in one statement. Under a revoked lease it only logs them.
 * Running it a second time fails on the attempts' ids and changes nothing.
 *
 * It has only the parts that the batch needs, since each costs time to plan and to start. Rows are found by `= ANY` and their new
 * values looked up in JSON: with no join to get wrong, the plan holds however stale the statistics are.
 */
export async function record(
  db: Sql,
  leaseId: string | null,
  workerName: string,
  outcomes: Outcome[],
): Promise<void> {
  const where = (test: (outcome: Outcome) => unknown, part: (matching: Outcome[]) => Statement) => {
    const matching = outcomes.filter(test);
    return matching.length > 0 ? [part(matching)] : [];
  };
  const status = ({ verdict }: Outcome) => verdict.fate.status;
  const parts = [
    sql`lease AS (SELECT ${leaseIsHeld(leaseId)} AS held)`,
    ...where((outcome) => status(outcome) !== "pending", dequeue),
    ...where((outcome) => status(outcome) === "delivered", markDelivered),
    ...where((outcome) => status(outcome) !== "delivered", markFailed),
    ...where((outcome) => status(outcome) === "dead_lettered", bury),
    ...where((outcome) => status(outcome) === "pending", reschedule),
    ...where(
      (outcome) => status(outcome) !== "pending" && outcome.delivery.chain !== null,
      (chained) => unparkNext(chained, outcomes),
    ),
    ...where(({ state }) => state, saveStates),
    ...where(({ verdict }) => verdict.disabledReason, disable),
    ...where(({ verdict }) => verdict.notices.length, writeNotices),
    countOutcomes(outcomes),
  ];
  await db.query(sql`WITH ${Prisma.join(parts)} ${logAttempts(outcomes, workerName)}`);
}

function logAttempts(outcomes: Outcome[], workerName: string): Statement {
  const rows = outcomes.map(({ attempt }) => ({
    d: attempt.deliveryId,
    i: attempt.id,
    n: attempt.number,
    ms: attempt.durationMs,
    url: attempt.url,
    sent: attempt.ownHeaders,
    format: attempt.format,
    own: attempt.ownBody?.toString("base64"),
    t: attempt.timing,
    s: attempt.reply?.status,
    got: attempt.reply?.headers,
    body: attempt.reply?.body.toString("base64"),
    type: attempt.failure?.type,
    error: attempt.failure?.message.toWellFormed().replaceAll("\0", ""),
  }));
  return sql`
    INSERT INTO attempts (delivery_id, id, number, duration_ms, url, request_headers, timing, http_status,
      response_headers, response_body, error_type, error, worker_name, format, request_body)
    SELECT d, i, n, ms, url, sent, t, s, got, decode(body, 'base64'), type, error, ${workerName},
      format, decode(own, 'base64')
    FROM json_to_recordset(${JSON.stringify(rows)}::json)
      AS a(d uuid, i uuid, n int, ms real, url text, sent json, t json, s smallint, got json, body text, type text, error text,
        format text, own text)`;
}

/** A JSON object by delivery id, and the member for the row at hand. */
function lookUp(outcomes: Outcome[], value: (outcome: Outcome) => unknown, id: Statement): Statement {
  const values = Object.fromEntries(outcomes.map((outcome) => [outcome.delivery.deliveryId, value(outcome)]));
  return sql`(${JSON.stringify(values)}::jsonb -> ${id}::text)`;
}

const dequeue = (ended: Outcome[]) => sql`ended AS (
  DELETE FROM pending_deliveries WHERE delivery_id = ANY(${idsOf(ended)}) AND ${HELD}
  RETURNING delivery_id, endpoint_id, tenant_id, event_type, position
)`;

/** A delivery that was cancelled while its attempt was in flight stays cancelled. */
const markDelivered = (delivered: Outcome[]) => sql`delivered AS (
  UPDATE deliveries SET attempt_count = attempt_count + 1, ended_at = coalesce(ended_at, now()),
    status = CASE WHEN status = 'pending' THEN 'delivered' ELSE status END
  WHERE ${idIsAmong(delivered.map(idOf))} AND ${HELD}
)`;

function markFailed(failed: Outcome[]): Statement {
  const reasonOf = ({ verdict: { fate } }: Outcome) =>
    fate.status === "dead_lettered" ? fate.reason : undefined;
  return sql`failed AS (
    UPDATE deliveries d SET attempt_count = attempt_count + 1, (status, failure_reason, ended_at) = (
      SELECT CASE WHEN dies THEN 'dead_lettered' ELSE d.status END, CASE WHEN dies THEN reason ELSE d.failure_reason END,
        CASE WHEN dies THEN now() ELSE d.ended_at END
      FROM (SELECT ${lookUp(failed, reasonOf, sql`d.id`)} #>> '{}' AS reason) r,
        LATERAL (SELECT reason IS NOT NULL AND d.status = 'pending' AS dies) x
    )
    WHERE ${idIsAmong(failed.map(idOf))} AND ${HELD}
  )`;
}

const causeOf = ({ attempt: { failure, reply } }: Outcome) => causeName(failure!.type, reply?.status);

const bury = (dead: Outcome[]) => sql`buried AS (
  INSERT INTO dead_letters (delivery_id, endpoint_id, tenant_id, event_type, cause)
  SELECT delivery_id, endpoint_id, tenant_id, event_type, ${lookUp(dead, causeOf, sql`delivery_id`)} #>> '{}'
  FROM ended WHERE delivery_id = ANY(${idsOf(dead)})
)`;

function reschedule(retried: Outcome[]): Statement {
  const plan = lookUp(retried, ({ verdict, at }) => ({ ...verdict.fate, at }), sql`p.delivery_id`);
  return sql`rescheduled AS (
    UPDATE pending_deliveries p SET attempts = attempts + 1, is_retry = true, parked = false,
      (due_at, retries_spent, streak, failed_at) = (
        SELECT ${NOW} + "delayMs" * interval '1 ms', "retriesSpent", streak, to_timestamp(at / 1000)
        FROM jsonb_to_record(${plan}) AS r("delayMs" float8, "retriesSpent" int, streak jsonb, at float8)
      )
    WHERE delivery_id = ANY(${idsOf(retried)}) AND ${HELD}
  )`;
}

/**
 * Whether or not it looks parked: a statement that timed out may yet be parking it, unseen by this snapshot.
 * The lock passes over one that is being cancelled, to the one after.
 */
const unparkNext = (chained: Outcome[], all: Outcome[]) => sql`unparked AS (
  UPDATE pending_deliveries SET parked = false, due_at = greatest(due_at, ${NOW})
  WHERE ${HELD} AND delivery_id = ANY(ARRAY(
    SELECT (
      SELECT delivery_id FROM pending_deliveries p
      WHERE p.endpoint_id = c.lane AND p.chain = c.chain AND p.position > c.position
        AND delivery_id NOT IN (SELECT unnest(${idsOf(all)}))
      ORDER BY position LIMIT 1 FOR NO KEY UPDATE
    )
    FROM unnest(
      ${chained.map(({ lane }) => lane)}::uuid[],
      ${chained.map(({ delivery }) => delivery.chain)}::text[],
      ${chained.map(({ delivery }) => delivery.position)}::bigint[]
    ) AS c(lane, chain, position)
  ))
)`;

/**
 * A lane that an edit has locked is skipped, or it would hold up everybody's outcomes; its next outcome or its release
 * writes the state. Only a state that comes with a notice must be written now, so that the notice is given once.
 * A lane whose endpoint is being disabled gets a new revision, which makes its holder dead-letter the rest.
 */
function saveStates(changed: Outcome[]): Statement {
  const states = Object.fromEntries(changed.map(({ lane, state }) => [lane, state]));
  const disabling = changed.filter(({ verdict }) => verdict.disabledReason).map(({ lane }) => lane);
  const noticed = changed.filter(({ verdict }) => verdict.notices.length > 0).map(({ lane }) => lane);
  const isDisabling = sql`endpoint_id = ANY(${disabling}::uuid[])`;
  return sql`saved AS (
    UPDATE lanes SET state = ${JSON.stringify(states)}::jsonb -> endpoint_id::text,
      revision = revision + (${isDisabling})::int
    WHERE ${HELD} AND endpoint_id = ANY(${noticed}::uuid[] || ARRAY(
      SELECT endpoint_id FROM lanes WHERE endpoint_id = ANY(${Object.keys(states)}::uuid[]) FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING endpoint_id, mends = (state ->> 'mends')::int AS current
  )`;
}

/** Not if somebody has mended the endpoint since: the verdict was about what it used to be. */
function disable(disabling: Outcome[]): Statement {
  const reasons = Object.fromEntries(disabling.map(({ lane, verdict }) => [lane, verdict.disabledReason]));
  return sql`disabled AS (
    UPDATE endpoints SET disabled_reason = ${JSON.stringify(reasons)}::jsonb ->> id::text, updated_at = now()
    WHERE id = ANY(${Object.keys(reasons)}::uuid[]) AND id IN (SELECT endpoint_id FROM saved WHERE current)
  )`;
}

function writeNotices(noticed: Outcome[]): Statement {
  const rows = noticed.flatMap(({ lane, tenantId, verdict, attempt, state }) =>
    verdict.notices.map((kind) => ({
      id: newUuid(),
      tenant_id: tenantId,
      endpoint_id: lane,
      kind,
      detail: {
        delivery_id: publicId("dlv", attempt.deliveryId),
        attempted_at: createdAt(attempt.id),
        failing_since: state?.failingSince && new Date(state.failingSince).toISOString(),
        error_type: attempt.failure?.type,
        http_status: attempt.reply?.status,
      },
    })),
  );
  return sql`noticed AS (
    INSERT INTO notices SELECT * FROM json_populate_recordset(NULL::notices, ${JSON.stringify(rows)}::json)
    WHERE ${HELD} AND (kind <> 'endpoint_disabled' OR endpoint_id IN (SELECT endpoint_id FROM saved WHERE current))
  )`;
}
