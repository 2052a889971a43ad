import { firstUuidAt, uuidTime } from "@/lib/contract/ids";
import { millisecondsOf } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql } from "@/lib/platform/database/database";
import {
  countAttempt,
  endingCounter,
  incrementCount,
  type CountedAttempt,
} from "@/lib/pipeline/rollups/counts";
import { firstDueAt } from "@/lib/pipeline/rollups/sla-attribution";
import { isLateReplay, MISS_COUNTERS, type MissCause } from "@/lib/pipeline/rollups/sla-miss";
import { addToRollups } from "./rollup-store";
import { Tallies, type RollupKey } from "@/lib/pipeline/rollups/tally";

const BATCH_SIZE = 50_000;

interface DeliveryRow extends RollupKey {
  id: string;
  eventId: string;
  status: string;
  deliverAt: number | null;
}

interface AttemptRow extends CountedAttempt {
  id: string;
  deliveryId: string;
  missedBy: MissCause | null;
}

/**
 * Recomputes all rollups from the stored deliveries and attempts, for history that was inserted directly. No worker
 * may record attempts while this runs.
 */
export async function rebuildRollups(db: Sql): Promise<void> {
  await db.query(sql`TRUNCATE rollup_deltas, tenant_rollups, endpoint_rollups`);
  for (let after = firstUuidAt(0); ;) {
    const deliveries = await db.query<DeliveryRow>(sql`
      SELECT id, tenant_id AS "tenantId", endpoint_id AS "endpointId", event_type AS "eventType", status::text,
        event_id AS "eventId", (SELECT ${millisecondsOf(sql`deliver_at`)} FROM events WHERE id = d.event_id) AS "deliverAt"
      FROM deliveries d WHERE id > ${after}::uuid ORDER BY id LIMIT ${BATCH_SIZE}::int`);
    const last = deliveries.at(-1)?.id;
    if (!last) break;
    const attempts = await db.query<AttemptRow>(sql`
      SELECT id, delivery_id AS "deliveryId", duration_ms AS "durationMs", http_status::int AS "httpStatus",
        error_type AS "errorType", missed_by AS "missedBy"
      FROM attempts WHERE delivery_id > ${after}::uuid AND delivery_id <= ${last}::uuid ORDER BY delivery_id, id`);
    await addToRollups(db, tally(deliveries, attempts).all);
    after = last;
  }
  await db.query(sql`ANALYZE tenant_rollups, endpoint_rollups`);
}

function tally(deliveries: DeliveryRow[], attempts: AttemptRow[]): Tallies {
  const tallies = new Tallies();
  const byId = new Map(deliveries.map((delivery) => [delivery.id, delivery]));
  const arrivals = new Map<string, number>();
  for (const attempt of attempts) {
    const startedAt = uuidTime(attempt.id);
    const delivery = byId.get(attempt.deliveryId)!;
    countAttempt(tallies.at(delivery, startedAt).counts, attempt);
    if (attempt.missedBy)
      incrementCount(tallies.at(delivery, uuidTime(delivery.id)).counts, MISS_COUNTERS[attempt.missedBy]);
    if (!attempt.errorType) arrivals.set(attempt.deliveryId, startedAt + attempt.durationMs);
  }
  for (const delivery of deliveries) {
    const { id, eventId, status, deliverAt } = delivery;
    if (status === "pending") continue;
    const dueAt = firstDueAt(eventId, deliverAt);
    const isReplay = isLateReplay({ deliveryId: id, eventId });
    const counter = endingCounter(status, isReplay, (arrivals.get(id) ?? dueAt) - dueAt);
    incrementCount(tallies.at(delivery, uuidTime(id)).counts, counter);
  }
  return tallies;
}
