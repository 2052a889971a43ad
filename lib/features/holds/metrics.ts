import { uuidTime } from "@/lib/contract/ids";
import { sql, type Sql } from "@/lib/platform/database/database";
import { gauge, type Metric } from "@/lib/platform/telemetry/metrics";

export async function holdMetrics(db: Sql): Promise<Metric[]> {
  const holds = await db.query<{ id: string; parked: number }>(sql`
    SELECT id, (SELECT count(*)::int FROM pending_deliveries WHERE hold_id = h.id) AS parked FROM holds h ORDER BY id`);
  const [oldest] = holds;
  return [
    gauge("hookhaul_holds", "Holds that are in place.", holds.length),
    gauge(
      "hookhaul_held_deliveries",
      "Deliveries that were due to be sent, and that a hold has stopped.",
      holds.reduce((sum, { parked }) => sum + parked, 0),
    ),
    gauge(
      "hookhaul_oldest_hold_seconds",
      "How long the oldest hold has been in place.",
      oldest ? Math.max(Date.now() - uuidTime(oldest.id), 0) / 1000 : 0,
    ),
  ];
}
