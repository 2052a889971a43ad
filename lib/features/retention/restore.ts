import { DAY_MS } from "@/lib/contract/durations";
import { uuidOf, uuidTime } from "@/lib/contract/ids";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import { blockErasures } from "./sql/archive-erasures";
import { ArchiveError } from "@/lib/platform/archive/blob-store";
import { sql, type Database, type Sql } from "@/lib/platform/database/database";
import { ensurePartitions } from "@/lib/platform/database/partitions";
import { dayAt, postponeExpiry } from "./day-claim";
import { Erasures } from "./erasures";
import { fromArchiveLine, type ArchivedEvent } from "./archive-lines";

/**
 * Puts archived events back under their own ids, with their deliveries, attempts and dead letters, and keeps retention
 * away from their days until `until`. It sends nothing. Gives how many were missing and have a tenant to go back to.
 */
export async function restoreEvents(db: Database, lines: ArchivedEvent[], until: Date): Promise<number> {
  const deliveries = lines.flatMap((line) => line.deliveries);
  const days = new Set([...lines, ...deliveries].map(({ id }) => floorTo(uuidTime(uuidOf(id)), DAY_MS)));
  for (const startMs of days) {
    if (!(await postponeExpiry(db, dayAt(startMs), until))) {
      throw new ArchiveError(
        `A worker is still archiving ${new Date(startMs).toISOString().slice(0, 10)}: run this again once it has finished.`,
      );
    }
    await ensurePartitions(db, startMs);
  }
  return db.transaction(async (store) => {
    await blockErasures(store);
    return insertEvents(store, (await Erasures.inDatabase(store, lines)).apply(lines));
  });
}

async function insertEvents(db: Sql, lines: ArchivedEvent[]): Promise<number> {
  const deliveries = lines.flatMap((line) => line.deliveries);
  const json = (rows: object[]) => sql`${JSON.stringify(rows)}::text::json`;
  const events = lines.map(({ deliveries: _deliveries, ...event }) => fromArchiveLine("event", event));
  const sent = deliveries.map(({ attempts: _attempts, ...delivery }) =>
    fromArchiveLine("delivery", delivery),
  );
  const attempts = deliveries.flatMap((delivery) =>
    delivery.attempts.map((attempt) => fromArchiveLine("attempt", attempt)),
  );
  const owners = lines.map(({ id, tenant, tenant_id }) => ({ id: uuidOf(id), tenant, tenant_id }));
  const causes = sent.filter(({ cause }) => cause).map(({ id, cause }) => ({ id, cause }));

  // Both of a tenant's ids must match, so that a customer id which was deleted and used again inherits nothing.
  // An endpoint that retention has removed comes back as a deleted one: when its events are archived again, the new
  // lines replace the old, and so must have its deliveries.
  const [restored] = await db.query<{ count: number }>(sql`
    WITH published AS (
      INSERT INTO events SELECT * FROM json_populate_recordset(NULL::events, ${json(events)})
      WHERE id IN (
        SELECT o.id FROM json_to_recordset(${json(owners)}) AS o(id uuid, tenant text, tenant_id int)
        JOIN tenants t ON t.id = o.tenant_id AND t.external_id = o.tenant
      )
      ON CONFLICT DO NOTHING RETURNING id, data IS NULL AS erased
    ), sent AS (
      INSERT INTO deliveries SELECT * FROM json_populate_recordset(NULL::deliveries, ${json(sent)}) d
      WHERE event_id IN (SELECT id FROM published)
      ON CONFLICT DO NOTHING RETURNING *
    ), forgotten AS (
      INSERT INTO endpoints (id, tenant_id, url, secrets, deleted_at)
      SELECT endpoint_id, tenant_id, '', '', max(ended_at) FROM sent
      WHERE NOT EXISTS (SELECT FROM endpoints WHERE id = sent.endpoint_id) GROUP BY 1, 2
      ON CONFLICT DO NOTHING
    ), tried AS (
      INSERT INTO attempts SELECT * FROM json_populate_recordset(NULL::attempts, ${json(attempts)})
      WHERE delivery_id IN (SELECT id FROM sent)
    ), dead AS (
      INSERT INTO dead_letters (delivery_id, endpoint_id, tenant_id, event_type, cause, buried_at, replayed, erased)
      SELECT id, endpoint_id, tenant_id, event_type, cause, ended_at, replayed_by IS NOT NULL,
        event_id IN (SELECT id FROM published WHERE erased)
      FROM sent JOIN json_to_recordset(${json(causes)}) AS c(id uuid, cause text) USING (id)
    )
    SELECT count(*)::int FROM published`);
  return restored!.count;
}
