import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { allOf } from "@/lib/features/common/bounded-scan";
import { idRange } from "@/lib/features/common/paging";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { authorizeChange, requireAnyField } from "@/lib/features/selections/check-change";
import { resolveSelection } from "@/lib/features/selections/resolve";
import { DEAD_LETTERS, deadLetterMatches, ownedBy } from "@/lib/features/selections/sql/matches";
import { isOutstanding } from "./outstanding";
import { markDismissed } from "./sql/mark-dismissed";

const MAX_DISMISSED = 100_000;
const BATCH_SIZE = 10_000;

export const dismissDeadLetters = idempotentService(
  operations.deadLetters.dismiss,
  async ({ selection: requested, delivery_ids, dry_run }, { actor }, { db }, save) => {
    requireAnyField({ ...requested, delivery_ids });
    const selection = await resolveSelection(db, actor, requested);
    const { tenantId } = selection;
    if (!dry_run) authorizeChange(actor, selection);

    const { gte, lt } = idRange(selection);
    const { ids, complete } = await findIds(
      db,
      allOf([
        sql`id >= ${gte}::uuid AND id < ${lt}::uuid`,
        ownedBy(selection),
        delivery_ids && sql`id = ANY(${delivery_ids.map(uuidOf)}::uuid[])`,
        isOutstanding(tenantId ?? undefined),
        deadLetterMatches(selection),
      ]),
    );
    if (dry_run) return { total: ids.length, complete };

    return db.transaction(async (store) => {
      let total = 0;
      for (let start = 0; start < ids.length; start += BATCH_SIZE) {
        const batch = ids.slice(start, start + BATCH_SIZE);
        total += await markDismissed(store, sql`delivery_id = ANY(${batch}::uuid[])`);
      }
      if (total > 0) {
        const detail = { ...requested, delivery_ids, total };
        await audit(store, actor, {
          action: "dead_letters.dismissed",
          tenantId,
          targetId: "dead_letters",
          detail,
        });
      }
      return save(store, { total, complete });
    });
  },
);

async function findIds(db: Sql, condition: Statement) {
  const rows = await db.query<{ id: string }>(sql`
    SELECT id FROM ${DEAD_LETTERS} s WHERE ${condition} ORDER BY id LIMIT ${MAX_DISMISSED + 1}::int`);
  return { ids: rows.slice(0, MAX_DISMISSED).map(({ id }) => id), complete: rows.length <= MAX_DISMISSED };
}
