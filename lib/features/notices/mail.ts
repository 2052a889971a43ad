import type { NodemailerError } from "mailer";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { findNotices, claimUnsentNotices } from "./notice-store";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import type { Mailer } from "@/lib/platform/mail/mailer";
import type { Runtime } from "@/lib/platform/process/runtime";
import { buildMailDigest } from "./mail-digest";

const PAGE = 2000;
/** A tenant's endpoints often fail together, so the first notice waits for the others. */
const GATHER_MS = MINUTE_MS;
const BETWEEN_MAILS_MS = HOUR_MS;
/** Longer than a mail takes, so that no other worker sends it meanwhile. It doubles with each try. */
const FIRST_RETRY_MS = 2 * MINUTE_MS;
const LONGEST_RETRY_MS = HOUR_MS;
/** A server that is set up wrongly refuses good addresses too, so a refusal is believed only after about this long. */
const REFUSED_FOR_MS = 3 * DAY_MS;

interface Mailbox {
  tenantId: number;
  address: string;
  noticeIds: string[];
  tries: number;
  tenantName: string;
  isWanted: boolean;
}

const at = (timeMs: number) => sql`${new Date(timeMs)}::timestamptz`;

/** Puts new notices into their tenants' mailboxes, and sends what is due. A mail leaves its mailbox once it is accepted. */
export async function mailNotices(
  runtime: Runtime,
  mailer: Mailer,
  clock: () => number,
  stopping: AbortSignal,
) {
  const { db } = runtime;
  while (!stopping.aborted && (await fillMailboxes(db, clock())) === PAGE);
  while (!stopping.aborted) {
    const mailbox = await takeDue(db, clock());
    if (!mailbox || !(await send(runtime, mailer, mailbox, clock()))) return;
  }
}

async function fillMailboxes(db: Sql, now: number): Promise<number> {
  const [taken] = await db.query<{ count: number }>(sql`
    WITH taken AS (${claimUnsentNotices(sql`mailed_at`, now, PAGE)}), filled AS (
      INSERT INTO mailboxes AS m (tenant_id, address, notice_ids, due_at)
      SELECT t.id, address, array_agg(DISTINCT taken.id), ${at(now + GATHER_MS)}
      FROM taken JOIN tenants t ON t.id = taken.tenant_id, unnest(t.notification_emails) AS address
      GROUP BY t.id, address ORDER BY t.id, address
      ON CONFLICT (tenant_id, address) DO UPDATE SET notice_ids = m.notice_ids || excluded.notice_ids,
        due_at = CASE WHEN m.notice_ids = '{}' THEN greatest(m.due_at, excluded.due_at) ELSE m.due_at END
    )
    SELECT count(*)::int FROM taken`);
  return taken!.count;
}

/** Sets the time of the next try before this one, so that a crash is a failed try like any other. */
async function takeDue(db: Sql, now: number): Promise<Mailbox | undefined> {
  const isDue = sql`due_at <= ${at(now)}`;
  const [mailbox] = await db.query<Mailbox>(sql`
    WITH rested AS (DELETE FROM mailboxes WHERE ${isDue} AND notice_ids = '{}')
    UPDATE mailboxes m SET tries = tries + 1,
      due_at = ${at(now)} + least(${FIRST_RETRY_MS}::int * 2 ^ least(tries, 10), ${LONGEST_RETRY_MS}::int) * interval '1 ms'
    FROM tenants t WHERE t.id = m.tenant_id AND (m.tenant_id, m.address) = (
      SELECT tenant_id, address FROM mailboxes WHERE ${isDue} AND notice_ids <> '{}'
      ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
    )
    RETURNING m.tenant_id AS "tenantId", address, notice_ids::text[] AS "noticeIds", tries, t.name AS "tenantName",
      address = ANY(t.notification_emails) AS "isWanted"`);
  return mailbox;
}

/** False if the server is away, so that trying the next mail is of no use. */
async function send({ db, log, settings }: Runtime, mailer: Mailer, mailbox: Mailbox, now: number) {
  const { address, noticeIds, tenantName, isWanted, tries } = mailbox;
  const notices = await findNotices(db, sql`n.id = ANY(${noticeIds}::uuid[])`, noticeIds.length);
  try {
    if (isWanted && notices.length > 0) {
      await mailer.sendMail({ to: { name: "", address }, ...buildMailDigest(tenantName, notices, settings) });
    }
  } catch (error) {
    const { message, command, responseCode = 0 } = error as NodemailerError;
    const isAboutThisMail = command === "RCPT TO" || command === "DATA";
    const isFinal = command === "DATA" || tries * LONGEST_RETRY_MS > REFUSED_FOR_MS;
    const givenUp = isAboutThisMail && responseCode >= 500 && isFinal;
    const outcome = givenUp ? "the server refuses it, so it is given up" : "it will be tried again";
    log.warn({ reason: message, tenant: notices[0]!.tenant, tries }, `a mail was not sent: ${outcome}`);
    if (!givenUp) return isAboutThisMail;
  }
  await empty(db, mailbox, at(now + BETWEEN_MAILS_MS));
  return true;
}

/** Keeps what has come in since the mail was put together. */
async function empty(db: Sql, { tenantId, address, noticeIds }: Mailbox, nextMailAt: Statement) {
  await db.query(sql`
    UPDATE mailboxes SET tries = 0, due_at = ${nextMailAt},
      notice_ids = ARRAY(SELECT unnest(notice_ids) EXCEPT SELECT unnest(${noticeIds}::uuid[]))
    WHERE tenant_id = ${tenantId}::int AND address = ${address}`);
}
