import { DAY_MS } from "@/lib/contract/durations";
import { firstUuidAt, uuidTime } from "@/lib/contract/ids";
import { floorTo } from "@/lib/engine/rollups/grains";
import { uuids } from "@/lib/engine/sql/fragments";
import { sql } from "@/lib/infra/database/database";
import { lineOf } from "./lines";
import { removeAll, type Round } from "./round";

const AUDIT_PAGE = 2000;

/** Removes what is older than `cutoffMs` from the tables that have no partitions. */
export async function expireRecords(round: Round, cutoffMs: number): Promise<void> {
  const isOld = sql`id < ${firstUuidAt(cutoffMs)}::uuid`;
  await removeAll(round, "notices", isOld);
  await removeAll(
    round,
    "tasks",
    sql`${isOld} AND status <> 'running' AND NOT EXISTS (SELECT FROM replay_items WHERE task_id = tasks.id)`,
  );
  await removeAll(
    round,
    "endpoints",
    sql`deleted_at < ${new Date(cutoffMs)}::timestamptz
      AND NOT EXISTS (SELECT FROM deliveries WHERE endpoint_id = endpoints.id OFFSET 0)`,
  );
  await expireAuditEntries(round, cutoffMs);
}

async function expireAuditEntries({ patient, archive, stopping }: Round, cutoffMs: number): Promise<void> {
  for (;;) {
    stopping.throwIfAborted();
    const oldest = await patient.query<{ id: string; tenant_id: number | null; tenant: string | null }>(sql`
      SELECT *, (SELECT external_id FROM tenants WHERE id = a.tenant_id) AS tenant FROM audit_entries a
      WHERE id < ${firstUuidAt(cutoffMs)}::uuid ORDER BY id LIMIT ${AUDIT_PAGE}::int`);
    if (!oldest[0]) return;
    const dayEnd = floorTo(uuidTime(oldest[0].id), DAY_MS) + DAY_MS;
    const page = oldest.filter(({ id }) => uuidTime(id) < dayEnd);
    const ofTheLiving = page.filter((entry) => entry.tenant_id === null || entry.tenant !== null);
    await archive?.write(
      "audit",
      ofTheLiving.map((entry) => lineOf("audit", entry)),
    );
    await patient.query(sql`DELETE FROM audit_entries WHERE id = ANY(${uuids(page.map(({ id }) => id))})`);
  }
}
