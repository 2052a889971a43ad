import type { FailureStreak } from "@/lib/pipeline/delivery/retries/poison-detection";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";
import { HAS_FOLLOWER, IS_BLOCKED, millisecondsOf, plainArray, uuidArray } from "./fragments";

export const MAX_CLAIM_SIZE = 256;

export interface ClaimedDelivery {
  deliveryId: string;
  eventId: string;
  eventType: string;
  position: number;
  /** By the database's clock, like `floor`. */
  dueAt: number;
  sizeBytes: number;
  attempts: number;
  retriesSpent: number;
  chain: string | null;
  streak: FailureStreak | null;
  /** An earlier delivery of its chain is still pending. */
  blocked: boolean;
  /** It has failed before, and others wait behind it. */
  holdsUpOthers: boolean;
}

export interface QueueClaimQuery {
  isRetry: boolean;
  /** Nothing that was due before this is looked at, which skips the dead rows that vacuum has yet to remove. */
  floor: number;
  limit: number;
}

export interface ClaimQuery {
  lane: string;
  /** Positions that the holder has claimed and not yet recorded. */
  held: number[];
  /** May be empty, to check only the revision. */
  tracks: QueueClaimQuery[];
}

export interface QueueClaimResult {
  rows: ClaimedDelivery[];
  now: number;
  nextDueInMs: number | null;
}

export interface ClaimResult {
  /** Null if the lease does not hold the lane. */
  revision: number | null;
  tracks: QueueClaimResult[];
}

/** An array is much less for Postgres to write and for us to parse than an object. */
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
  holdsUpOthers: sql`p.attempts > 0 AND ${HAS_FOLLOWER}`,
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
 * Reads what is due on many lanes. It writes nothing: only a lane's holder sends from it, and remembers what it took.
 * The constant inner limit keeps the estimate low, where a variable one would be guessed at and switch on JIT.
 */
export function claimStatement(leaseId: string, queries: ClaimQuery[]) {
  const tracks = queries.flatMap(({ lane, tracks }) =>
    tracks.map(({ isRetry, floor, limit }) => ({ lane, isRetry, floor, limit })),
  );
  const onTrack = sql`p.endpoint_id = t.lane AND p.parked = false AND p.is_retry = t.is_retry`;
  return sql`
    SELECT ${millisecondsOf(sql`now()`)} AS now, (
      SELECT json_agg((SELECT revision FROM lanes WHERE endpoint_id = l.id AND lease_id = ${leaseId}::uuid) ORDER BY n)
      FROM unnest(${uuidArray(queries.map(({ lane }) => lane))}) WITH ORDINALITY AS l(id, n)
    ) AS revisions, (
      SELECT json_agg(json_build_array((
        SELECT json_agg(${CLAIMED_ROW}) FROM (
          SELECT * FROM (
            SELECT * FROM pending_deliveries p
            WHERE ${onTrack} AND due_at >= to_timestamp(t.floor / 1000) - interval '1 ms' AND due_at <= now()
              AND position NOT IN (SELECT unnest(${plainArray(queries.flatMap(({ held }) => held.join() || []))}::bigint[]))
            ORDER BY due_at, position LIMIT ${Prisma.raw(String(MAX_CLAIM_SIZE))}
          ) due LIMIT t.most
        ) p
      ), (
        SELECT ${millisecondsOf(sql`due_at - now()`)} FROM pending_deliveries p
        WHERE ${onTrack} AND due_at > now() ORDER BY due_at, position LIMIT 1
      )) ORDER BY n)
      FROM unnest(
        ${uuidArray(tracks.map(({ lane }) => lane))},
        ${plainArray(tracks.map(({ isRetry }) => isRetry))}::boolean[],
        ${plainArray(tracks.map(({ floor }) => floor))}::float8[],
        ${plainArray(tracks.map(({ limit }) => limit))}::int[]
      ) WITH ORDINALITY AS t(lane, is_retry, floor, most, n)
    ) AS tracks`;
}

export async function claim(db: Sql, leaseId: string, queries: ClaimQuery[]): Promise<ClaimResult[]> {
  type Row = { now: number; revisions: (number | null)[]; tracks: [ClaimedRow[] | null, number | null][] };
  const { now, revisions, tracks } = (await db.query<Row>(claimStatement(leaseId, queries)))[0]!;
  let next = 0;
  return queries.map((query, index) => ({
    revision: revisions[index] ?? null,
    tracks: query.tracks.map(() => {
      const [rows, nextDueInMs] = tracks[next++]!;
      return { rows: rows?.map(parseClaimedRow) ?? [], now, nextDueInMs };
    }),
  }));
}
