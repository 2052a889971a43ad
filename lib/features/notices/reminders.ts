import { DAY_MS, MINUTE_MS } from "@/lib/contract/durations";
import { insertNotices, type NewNotice } from "./notice-store";
import { sql, type Database, type Statement } from "@/lib/platform/database/database";

const PAGE = 500;
const OLD_SECRET_MS = 90 * DAY_MS;
/** Dead letters come in bursts, so the first waits for those that follow. */
const GATHER_MS = 5 * MINUTE_MS;
/** A dead letter bears the time at which its transaction began, and shows only once that has ended. */
const LONGEST_TRANSACTION_MS = MINUTE_MS;

const ago = (now: number, ms: number) => sql`${new Date(now - ms)}::timestamptz`;

/** What a disabled endpoint buries is left out, since the notice of the disabling speaks of it. */
const untoldDeadLetters = (until: Statement) => sql`
  FROM dead_letters d WHERE d.endpoint_id = e.id AND NOT d.replayed AND d.cause <> 'endpoint_disabled'
    AND d.buried_at > coalesce(e.dead_letters_told, '-infinity') AND d.buried_at <= ${until}`;

/** At most one notice a day for an endpoint, which counts the dead letters since the one before. */
export function createDeadLetterNotices(db: Database, now: number): Promise<void> {
  const until = ago(now, LONGEST_TRANSACTION_MS);
  return remind(db, "dead_letters", {
    isDue: sql`coalesce(e.dead_letters_told, '-infinity') <= ${ago(now, DAY_MS)}
      AND (SELECT true ${untoldDeadLetters(ago(now, GATHER_MS))} LIMIT 1)`,
    detail: sql`json_build_object('count', (SELECT count(*) ${untoldDeadLetters(until)}))`,
    told: sql`dead_letters_told = ${until}`,
  });
}

/** One notice for each secret. */
export function createOldSecretNotices(db: Database, now: number): Promise<void> {
  return remind(db, "secret_old", {
    isDue: sql`e.secret_rotated_at <= ${ago(now, OLD_SECRET_MS)} AND e.disabled_reason IS NULL
      AND e.old_secret_told IS DISTINCT FROM e.secret_rotated_at`,
    detail: sql`json_build_object('secret_rotated_at',
      to_char(e.secret_rotated_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))`,
    told: sql`old_secret_told = secret_rotated_at`,
  });
}

/** SQL on an endpoint `e`. `told` is the assignment that ends `isDue`. */
type Reminder = Record<"isDue" | "detail" | "told", Statement>;

async function remind(db: Database, kind: NewNotice["kind"], { isDue, detail, told }: Reminder) {
  const due = await db.query<{ id: string }>(
    sql`SELECT id FROM endpoints e WHERE e.deleted_at IS NULL AND ${isDue}`,
  );
  for (let from = 0; from < due.length; from += PAGE) {
    const ids = due.slice(from, from + PAGE).map(({ id }) => id);
    await db.transaction(async (transaction) => {
      const rows = await transaction.query<Omit<NewNotice, "kind">>(sql`
        WITH due AS (
          SELECT id, ${detail} AS detail FROM endpoints e
          WHERE id = ANY(${ids}::uuid[]) AND ${isDue} FOR NO KEY UPDATE SKIP LOCKED
        )
        UPDATE endpoints SET ${told} FROM due WHERE endpoints.id = due.id
        RETURNING tenant_id AS "tenantId", due.id AS "endpointId", due.detail`);
      await insertNotices(
        transaction,
        rows.map((row) => ({ ...row, kind })),
      );
    });
  }
}
