import { DAY_MS } from "@/lib/contract/durations";
import { firstUuidAt } from "@/lib/contract/ids";
import { blockErasures } from "./sql/archive-erasures";
import { uuidArray } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { dropPartitions, partitionName } from "@/lib/platform/database/drop-partitions";
import { Prisma } from "@/lib/platform/database/generated/client";
import { tableInCurrentSchema } from "@/lib/platform/database/schema-scope";
import { isInDay, type DayClaim, type PartitionDay } from "./day-claim";
import { loadArchiveLines } from "./archive-lines";
import { deleteInBatches, type RetentionContext } from "./context";

const PAGE_EVENTS = 2000;
const PAGE_BYTES = 4 * 2 ** 20;
/** About what a delivery or an attempt takes in a line, besides what was sent and answered. */
const ROW_BYTES = 1000;

/** Whether a delivery keeps its event. One that has just ended does too, so that its outcome can be seen and replayed. */
const keepsItsEvent = ({ clock }: RetentionContext) =>
  sql`(status = 'pending' OR ended_at > ${new Date(clock() - DAY_MS)}::timestamptz)`;

/** Drops the day. If some of it is still needed, deletes the rest of it instead. */
export async function expireDay(round: RetentionContext, claim: DayClaim): Promise<"dropped" | "thinned"> {
  if (round.archive) await markArchived(round, claim.day);
  if (await close(round, claim)) {
    await drop(round, claim);
    return "dropped";
  }
  await claim.renew(round.longQueryDb, sql`closed = false, archived_through = NULL`);
  await thin(round, claim);
  return "thinned";
}

/** From here on, erasing one of the day's events is also recorded for the archive. */
async function markArchived({ db }: RetentionContext, day: PartitionDay): Promise<void> {
  const end = new Date(day.startMs + DAY_MS);
  await db.transaction(async (store) => {
    await blockErasures(store);
    await store.prisma.installation.updateMany({
      where: { OR: [{ archivedBefore: null }, { archivedBefore: { lt: end } }] },
      data: { archivedBefore: end },
    });
  });
}

/** Once a day is closed, its events get no new deliveries. False if it is still needed. */
async function close(round: RetentionContext, claim: DayClaim): Promise<boolean> {
  if (await isNeeded(round, claim.day)) return false;
  const events = partitionName("events", claim.day.startMs);
  await round.db.transaction(async (store) => {
    // Waits for replays that have picked an event already. Readers and publishes take no lock that meets this one.
    await store.query(
      Prisma.raw(`DO $$ BEGIN
        SET LOCAL lock_timeout = '3s';
        IF ${tableInCurrentSchema(events).text} IS NOT NULL THEN LOCK TABLE ${events} IN EXCLUSIVE MODE; END IF;
      END $$`),
    );
    await claim.renew(store, sql`closed = true`);
  });
  return !(await isNeeded(round, claim.day));
}

/** A day's partitions also hold the replays that were made on it, whose events are older. */
async function isNeeded(round: RetentionContext, day: PartitionDay): Promise<boolean> {
  const [row] = await round.longQueryDb.query<{ needed: boolean }>(sql`
    SELECT EXISTS (SELECT FROM deliveries WHERE ${isInDay(day, sql`event_id`)} AND ${keepsItsEvent(round)}) OR EXISTS (
      SELECT FROM deliveries d
      WHERE ${isInDay(day, sql`d.id`)} AND NOT ${isInDay(day, sql`event_id`)}
        AND EXISTS (SELECT FROM events WHERE id = d.event_id OFFSET 0)
    ) AS needed`);
  return row!.needed;
}

async function drop(round: RetentionContext, claim: DayClaim): Promise<void> {
  const { longQueryDb: patient, archive } = round;
  const { day } = claim;
  if (archive) {
    for await (const { unneeded, last } of pagesOf(round, day, claim.archivedThrough)) {
      await archive.write("events", await loadArchiveLines(patient, unneeded));
      await claim.renew(patient, sql`archived_through = ${last}::uuid`);
    }
  }
  const elsewhere = sql`${isInDay(day, sql`event_id`)} AND NOT ${isInDay(day, sql`id`)}`;
  do await claim.renew(patient);
  while (await deleteDeliveries(patient, sql`${elsewhere} LIMIT ${PAGE_EVENTS}::int`));
  await deleteInBatches(round, "dead_letters", isInDay(day, sql`delivery_id`));
  await claim.renew(patient);
  await dropPartitions(patient, day.startMs);
}

async function thin(round: RetentionContext, claim: DayClaim): Promise<void> {
  for await (const { unneeded } of pagesOf(round, claim.day, null)) {
    await round.archive?.write("events", await loadArchiveLines(round.longQueryDb, unneeded));
    await round.db.transaction(async (store) => {
      await claim.renew(store);
      const locked = await store.query<{ id: string }>(sql`
        SELECT id FROM events WHERE id = ANY(${uuidArray(unneeded)}) FOR UPDATE SKIP LOCKED`);
      const ids = uuidArray(locked.map(({ id }) => id));
      // A statement of its own, so that it sees a replay that committed just before the lock.
      const gone = await store.query<{ id: string }>(sql`
        DELETE FROM events WHERE id = ANY(${ids})
          AND id NOT IN (SELECT event_id FROM deliveries WHERE event_id = ANY(${ids}) AND ${keepsItsEvent(round)})
        RETURNING id`);
      await deleteDeliveries(store, sql`event_id = ANY(${uuidArray(gone.map(({ id }) => id))})`);
    });
  }
}

/** Of the delivery `d`. Each attempt holds a transformation's whole result, which can far outweigh the payload. */
const ATTEMPT_BYTES = sql`(
  SELECT coalesce(sum(
    coalesce(octet_length(request_body), 0) + coalesce(octet_length(response_body), 0) + coalesce(pg_column_size(response_headers), 0)
  ), 0) FROM attempts WHERE delivery_id = d.id
)`;

/** The day's events that no delivery keeps, in pages that fit in memory together with their attempts. */
async function* pagesOf(round: RetentionContext, day: PartitionDay, after: string | null) {
  const bytesOfDelivery = sql`(1 + attempt_count) * ${ROW_BYTES}::int8 + ${round.archive ? ATTEMPT_BYTES : sql`0`}`;
  for (let last = after ?? firstUuidAt(0); ;) {
    round.stopping.throwIfAborted();
    const rows = await round.longQueryDb.query<{ id: string; bytes: number; kept: boolean | null }>(sql`
      WITH page AS MATERIALIZED (
        SELECT id, size_bytes FROM events WHERE ${isInDay(day, sql`id`)} AND id > ${last}::uuid
        ORDER BY id LIMIT ${PAGE_EVENTS}::int
      ), sent AS MATERIALIZED (
        SELECT event_id AS id, sum(${bytesOfDelivery}) AS bytes, bool_or(${keepsItsEvent(round)}) AS kept FROM deliveries d
        WHERE event_id >= (SELECT id FROM page ORDER BY id LIMIT 1) AND event_id <= (SELECT id FROM page ORDER BY id DESC LIMIT 1)
        GROUP BY 1
      )
      SELECT id, (size_bytes + coalesce(bytes, 0))::float8 AS bytes, kept
      FROM page LEFT JOIN sent USING (id) ORDER BY id`);
    if (rows.length === 0) return;
    const unneeded: string[] = [];
    let bytes = 0;
    for (const row of rows) {
      last = row.id;
      if (row.kept) continue;
      unneeded.push(row.id);
      if ((bytes += row.bytes) >= PAGE_BYTES) break;
    }
    if (unneeded.length > 0) yield { unneeded, last };
  }
}

/** With their attempts and dead letters. False if there were none. */
async function deleteDeliveries(db: Sql, which: Statement): Promise<boolean> {
  const found = await db.query<{ id: string }>(sql`SELECT id FROM deliveries WHERE ${which}`);
  if (found.length === 0) return false;
  const ids = uuidArray(found.map(({ id }) => id));
  await db.query(sql`
    WITH tried AS (DELETE FROM attempts WHERE delivery_id = ANY(${ids})),
      dead AS (DELETE FROM dead_letters WHERE delivery_id = ANY(${ids}))
    DELETE FROM deliveries WHERE id = ANY(${ids})`);
  return true;
}
