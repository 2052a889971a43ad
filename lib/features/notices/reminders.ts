import { DAY_MS, MINUTE_MS } from "@/lib/contract/durations";
import { insertNotices, type NewNotice } from "./notice-store";
import { sql, type Database, type Statement } from "@/lib/platform/database/database";
import { isOutstanding } from "@/lib/features/dead-letters/outstanding";

const BATCH_SIZE = 500;
const OLD_SECRET_MS = 90 * DAY_MS;
/** Dead letters come in bursts, so the first waits for those that follow. */
const DEAD_LETTER_DELAY_MS = 5 * MINUTE_MS;
/** A dead letter has the start time of its transaction, but is visible only after the commit. */
const MAX_TRANSACTION_MS = MINUTE_MS;

const ago = (now: number, ms: number) => sql`${new Date(now - ms)}::timestamptz`;

/** Excludes a disabled endpoint's dead letters, which the `endpoint_disabled` notice covers. */
const unreportedDeadLetters = (until: Statement) => sql`
  FROM dead_letters d WHERE d.endpoint_id = e.id AND ${isOutstanding()} AND d.cause <> 'endpoint_disabled'
    AND d.buried_at > coalesce(e.dead_letters_told, '-infinity') AND d.buried_at <= ${until}`;

/** At most one notice a day per endpoint, counting the dead letters since the previous notice. */
export function createDeadLetterNotices(db: Database, now: number): Promise<void> {
  const until = ago(now, MAX_TRANSACTION_MS);
  return remind(db, "dead_letters", {
    isDue: sql`coalesce(e.dead_letters_told, '-infinity') <= ${ago(now, DAY_MS)}
      AND (SELECT true ${unreportedDeadLetters(ago(now, DEAD_LETTER_DELAY_MS))} LIMIT 1)`,
    detail: sql`json_build_object('count', (SELECT count(*) ${unreportedDeadLetters(until)}))`,
    markReported: sql`dead_letters_told = ${until}`,
  });
}

/** One notice for each secret. */
export function createOldSecretNotices(db: Database, now: number): Promise<void> {
  return remind(db, "secret_old", {
    isDue: sql`e.secret_rotated_at <= ${ago(now, OLD_SECRET_MS)} AND e.disabled_reason IS NULL
      AND e.old_secret_told IS DISTINCT FROM e.secret_rotated_at`,
    detail: sql`json_build_object('secret_rotated_at',
      to_char(e.secret_rotated_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))`,
    markReported: sql`old_secret_told = secret_rotated_at`,
  });
}

/** SQL on an endpoint `e`. `markReported` is the assignment that makes `isDue` false. */
type Reminder = Record<"isDue" | "detail" | "markReported", Statement>;

async function remind(db: Database, kind: NewNotice["kind"], { isDue, detail, markReported }: Reminder) {
  const due = await db.query<{ id: string }>(
    sql`SELECT id FROM endpoints e WHERE e.deleted_at IS NULL AND ${isDue}`,
  );
  for (let from = 0; from < due.length; from += BATCH_SIZE) {
    const ids = due.slice(from, from + BATCH_SIZE).map(({ id }) => id);
    await db.transaction(async (transaction) => {
      const rows = await transaction.query<Omit<NewNotice, "kind">>(sql`
        WITH due AS (
          SELECT id, ${detail} AS detail FROM endpoints e
          WHERE id = ANY(${ids}::uuid[]) AND ${isDue} FOR NO KEY UPDATE SKIP LOCKED
        )
        UPDATE endpoints SET ${markReported} FROM due WHERE endpoints.id = due.id
        RETURNING tenant_id AS "tenantId", due.id AS "endpointId", due.detail`);
      await insertNotices(
        transaction,
        rows.map((row) => ({ ...row, kind })),
      );
    });
  }
}
