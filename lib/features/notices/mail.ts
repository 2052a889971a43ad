import type { NodemailerError } from "mailer";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { findNotices, claimUnsentNotices } from "./notice-store";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import type { Mailer } from "@/lib/platform/mail/mailer";
import type { Runtime } from "@/lib/platform/process/runtime";
import { buildMailDigest } from "./mail-digest";

const BATCH_SIZE = 2000;
/** A tenant's endpoints often fail together, so the first notice waits for the others. */
const DIGEST_DELAY_MS = MINUTE_MS;
/** Shorter for a tenant that wants to hear of failures sooner, so that an earlier email does not delay the notice. */
const EMAIL_INTERVAL_MS = HOUR_MS;
/** Longer than sending takes, so that no other worker sends the same email. Doubles with each attempt. */
const FIRST_RETRY_MS = 2 * MINUTE_MS;
const MAX_RETRY_MS = HOUR_MS;
/** A misconfigured server also rejects valid addresses, so a rejected address is retried for about this long. */
const RETRY_REJECTED_ADDRESS_MS = 3 * DAY_MS;

interface PendingDigest {
  tenantId: number;
  address: string;
  noticeIds: string[];
  tries: number;
  tenantName: string;
  isSubscribed: boolean;
  failingNoticeAfterS: number;
}

const at = (timeMs: number) => sql`${new Date(timeMs)}::timestamptz`;

/**
 * Adds new notices to each recipient's digest, and sends the due digests. A digest is cleared once the server accepts
 * it.
 */
export async function mailNotices(
  runtime: Runtime,
  mailer: Mailer,
  clock: () => number,
  stopping: AbortSignal,
) {
  const { db } = runtime;
  while (!stopping.aborted && (await addNoticesToDigests(db, clock())) === BATCH_SIZE);
  while (!stopping.aborted) {
    const digest = await claimDueDigest(db, clock());
    if (!digest || !(await send(runtime, mailer, digest, clock()))) return;
  }
}

async function addNoticesToDigests(db: Sql, now: number): Promise<number> {
  const [claimed] = await db.query<{ count: number }>(sql`
    WITH claimed AS (${claimUnsentNotices(sql`mailed_at`, now, BATCH_SIZE)}), added AS (
      INSERT INTO mailboxes AS m (tenant_id, address, notice_ids, due_at)
      SELECT t.id, address, array_agg(DISTINCT claimed.id), ${at(now + DIGEST_DELAY_MS)}
      FROM claimed JOIN tenants t ON t.id = claimed.tenant_id, unnest(t.notification_emails) AS address
      GROUP BY t.id, address ORDER BY t.id, address
      ON CONFLICT (tenant_id, address) DO UPDATE SET notice_ids = m.notice_ids || excluded.notice_ids,
        due_at = CASE WHEN m.notice_ids = '{}' THEN greatest(m.due_at, excluded.due_at) ELSE m.due_at END
    )
    SELECT count(*)::int FROM claimed`);
  return claimed!.count;
}

/** Schedules the retry before sending, so that a crash counts as a failed attempt. */
async function claimDueDigest(db: Sql, now: number): Promise<PendingDigest | undefined> {
  const isDue = sql`due_at <= ${at(now)}`;
  const [digest] = await db.query<PendingDigest>(sql`
    WITH emptied AS (DELETE FROM mailboxes WHERE ${isDue} AND notice_ids = '{}')
    UPDATE mailboxes m SET tries = tries + 1,
      due_at = ${at(now)} + least(${FIRST_RETRY_MS}::int * 2 ^ least(tries, 10), ${MAX_RETRY_MS}::int) * interval '1 ms'
    FROM tenants t WHERE t.id = m.tenant_id AND (m.tenant_id, m.address) = (
      SELECT tenant_id, address FROM mailboxes WHERE ${isDue} AND notice_ids <> '{}'
      ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
    )
    RETURNING m.tenant_id AS "tenantId", address, notice_ids::text[] AS "noticeIds", tries, t.name AS "tenantName",
      address = ANY(t.notification_emails) AS "isSubscribed", t.failing_notice_after_s AS "failingNoticeAfterS"`);
  return digest;
}

/** Returns false if the server is unavailable, in which case the next email would fail too. */
async function send({ db, log, settings }: Runtime, mailer: Mailer, digest: PendingDigest, now: number) {
  const { address, noticeIds, tenantName, isSubscribed, tries } = digest;
  const notices = await findNotices(db, sql`n.id = ANY(${noticeIds}::uuid[])`, noticeIds.length);
  try {
    if (isSubscribed && notices.length > 0) {
      await mailer.sendMail({ to: { name: "", address }, ...buildMailDigest(tenantName, notices, settings) });
    }
  } catch (error) {
    const { message, command, responseCode = 0 } = error as NodemailerError;
    const isAboutThisEmail = command === "RCPT TO" || command === "DATA";
    const isFinal = command === "DATA" || tries * MAX_RETRY_MS > RETRY_REJECTED_ADDRESS_MS;
    const isDropped = isAboutThisEmail && responseCode >= 500 && isFinal;
    const outcome = isDropped
      ? "was rejected by the mail server and will not be retried"
      : "could not be sent and will be retried";
    log.warn({ reason: message, tenant: notices[0]!.tenant, tries }, `an email ${outcome}`);
    if (!isDropped) return isAboutThisEmail;
  }
  await clearDigest(db, digest, at(now + Math.min(EMAIL_INTERVAL_MS, digest.failingNoticeAfterS * 1000)));
  return true;
}

/** Keeps the notices that arrived after the email was built. */
async function clearDigest(db: Sql, { tenantId, address, noticeIds }: PendingDigest, nextEmailAt: Statement) {
  await db.query(sql`
    UPDATE mailboxes SET tries = 0, due_at = ${nextEmailAt},
      notice_ids = ARRAY(SELECT unnest(notice_ids) EXCEPT SELECT unnest(${noticeIds}::uuid[]))
    WHERE tenant_id = ${tenantId}::int AND address = ${address}`);
}
