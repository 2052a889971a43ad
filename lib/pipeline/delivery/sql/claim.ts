import { HOLDS_VERSION } from "@/lib/pipeline/delivery/holds/match";
import type { FailureStreak } from "@/lib/pipeline/delivery/retries/poison-detection";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";
import { BLOCKS_OTHERS, IS_BLOCKED, millisecondsOf, plainArray, uuidArray } from "./fragments";

export const MAX_CLAIM_SIZE = 256;

export interface ClaimedDelivery {
  deliveryId: string;
  eventId: string;
  eventType: string;
  position: number;
  /** By the database's clock, like `lowerBound`. */
  dueAt: number;
  sizeBytes: number;
  attempts: number;
  retriesSpent: number;
  /** The ordering group. These field names are stored in `pull_leases.delivery`. */
  chain: string | null;
  streak: FailureStreak | null;
  /** An earlier delivery of its ordering group is still pending. */
  blocked: boolean;
  /** The delivery has failed before, and blocks later deliveries of its ordering group. */
  holdsUpOthers: boolean;
}

export interface QueueClaimQuery {
  isRetry: boolean;
  /** The earliest due time to read, which skips the dead rows that vacuum has yet to remove. */
  lowerBound: number;
  limit: number;
}

export interface ClaimQuery {
  lane: string;
  /** Positions that the lane has claimed and not yet recorded. */
  claimed: number[];
  /** May be empty, to check only the revision. */
  queues: QueueClaimQuery[];
}

export interface QueueClaimResult {
  rows: ClaimedDelivery[];
  now: number;
  nextDueInMs: number | null;
}

export interface ClaimResult {
  /** Null if the lease does not own the lane. */
  revision: number | null;
  holdsVersion: string | null;
  queues: QueueClaimResult[];
}

/** An array is much cheaper for Postgres to write and for us to parse than an object. */
const COLUMNS = {
  deliveryId: sql`p.delivery_id`,
  eventId: sql`p.event_id`,
  eventType: sql`p.event_type`,
  position: sql`p.position`,
  dueAt: millisecondsOf(sql`p.due_at`),
  sizeBytes: sql`p.size_bytes`,
  attempts: sql`p.attempts`,
  retriesSpent: sql`p.retries_spent`,
  chain: sql`p.chain`,
  streak: sql`p.streak`,
  blocked: IS_BLOCKED,
  holdsUpOthers: sql`p.attempts > 0 AND ${BLOCKS_OTHERS}`,
} satisfies Record<keyof ClaimedDelivery, Statement>;
const NAMES = Object.keys(COLUMNS);
/** Copying an object that has every field is much faster than adding them one by one. */
const BLANK = Object.fromEntries(NAMES.map((name) => [name, null]));

export type ClaimedRow = unknown[];
export const CLAIMED_ROW = sql`json_build_array(${Prisma.join(Object.values(COLUMNS))})`;

export function parseClaimedRow(row: ClaimedRow): ClaimedDelivery {
  const claimed: Record<string, unknown> = { ...BLANK };
  NAMES.forEach((name, index) => (claimed[name] = row[index]));
  return claimed as unknown as ClaimedDelivery;
}

/**
 * Reads what is due on many lanes. It writes nothing: only a lane's owner sends, and it tracks what it claimed.
 * The constant inner limit keeps the estimate low, where a variable one would be guessed at and switch on JIT.
 */
export function claimStatement(leaseId: string, queries: ClaimQuery[]) {
  const queues = queries.flatMap(({ lane, queues }) =>
    queues.map(({ isRetry, lowerBound, limit }) => ({ lane, isRetry, lowerBound, limit })),
  );
  const inQueue = sql`p.endpoint_id = t.lane AND p.parked = false AND p.is_retry = t.is_retry`;
  return sql`
    SELECT ${millisecondsOf(sql`now()`)} AS now, ${HOLDS_VERSION} AS "holdsVersion", (
      SELECT json_agg((SELECT revision FROM lanes WHERE endpoint_id = l.id AND lease_id = ${leaseId}::uuid) ORDER BY n)
      FROM unnest(${uuidArray(queries.map(({ lane }) => lane))}) WITH ORDINALITY AS l(id, n)
    ) AS revisions, (
      SELECT json_agg(json_build_array((
        SELECT json_agg(${CLAIMED_ROW}) FROM (
          SELECT * FROM (
            SELECT * FROM pending_deliveries p
            WHERE ${inQueue} AND due_at >= to_timestamp(t.lower_bound / 1000) - interval '1 ms' AND due_at <= now()
              AND position NOT IN (SELECT unnest(${plainArray(queries.flatMap(({ claimed }) => claimed.join() || []))}::bigint[]))
            ORDER BY due_at, position LIMIT ${Prisma.raw(String(MAX_CLAIM_SIZE))}
          ) due LIMIT t.max_rows
        ) p
      ), (
        SELECT ${millisecondsOf(sql`due_at - now()`)} FROM pending_deliveries p
        WHERE ${inQueue} AND due_at > now() ORDER BY due_at, position LIMIT 1
      )) ORDER BY n)
      FROM unnest(
        ${uuidArray(queues.map(({ lane }) => lane))},
        ${plainArray(queues.map(({ isRetry }) => isRetry))}::boolean[],
        ${plainArray(queues.map(({ lowerBound }) => lowerBound))}::float8[],
        ${plainArray(queues.map(({ limit }) => limit))}::int[]
      ) WITH ORDINALITY AS t(lane, is_retry, lower_bound, max_rows, n)
    ) AS queues`;
}

export async function claim(db: Sql, leaseId: string, queries: ClaimQuery[]): Promise<ClaimResult[]> {
  type Row = {
    now: number;
    holdsVersion: string | null;
    revisions: (number | null)[];
    queues: [ClaimedRow[] | null, number | null][];
  };
  const { now, holdsVersion, revisions, queues } = (
    await db.query<Row>(claimStatement(leaseId, queries))
  )[0]!;
  let next = 0;
  return queries.map((query, index) => ({
    revision: revisions[index] ?? null,
    holdsVersion,
    queues: query.queues.map(() => {
      const [rows, nextDueInMs] = queues[next++]!;
      return { rows: rows?.map(parseClaimedRow) ?? [], now, nextDueInMs };
    }),
  }));
}
