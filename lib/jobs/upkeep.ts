import { firstLiveKey } from "@/lib/engine/publish/idempotency";
import { sql, type Sql, type Statement } from "@/lib/infra/database/database";
import { Prisma } from "@/lib/infra/database/generated/client";
import { ensurePartitions } from "@/lib/infra/database/partitions";
import type { Runtime } from "@/lib/infra/runtime";

const PAGE = 5000;

/** Does whatever is overdue. Workers may do so at the same time, and a chore that fails stops no other. */
export async function keepUp({ db, log }: Runtime, stopping: AbortSignal): Promise<void> {
  const remove = (table: string, unwanted: Statement) => async () => {
    while (!stopping.aborted && (await removePage(db, table, unwanted)) === PAGE);
  };
  const chores = {
    partitions: () => ensurePartitions(db, Date.now()),
    "idempotency keys": remove("event_keys", sql`event_id < ${firstLiveKey(Date.now())}::uuid`),
    "kept replies": remove("kept_replies", sql`expires_at < now()`),
    "cancelled replays": remove(
      "replay_items",
      sql`task_id = ANY(ARRAY(SELECT id FROM tasks WHERE status = 'cancelled'))`,
    ),
  };
  for (const [chore, run] of Object.entries(chores)) {
    await run().catch((err: unknown) => log.error({ err, chore }, "upkeep failed, and will be tried again"));
  }
}

async function removePage(db: Sql, tableName: string, unwanted: Statement): Promise<number> {
  const table = Prisma.raw(tableName);
  const [removed] = await db.query<{ count: number }>(sql`
    WITH removed AS (
      DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM ${table} WHERE ${unwanted} LIMIT ${PAGE}::int FOR UPDATE SKIP LOCKED
      ))
      RETURNING 1
    )
    SELECT count(*)::int FROM removed`);
  return removed!.count;
}
