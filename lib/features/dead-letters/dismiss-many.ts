import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { sql, type Sql } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { rowsInWindow } from "@/lib/features/common/bounded-scan";
import { idRange } from "@/lib/features/common/paging";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { authorizeChange, requireAnyField } from "@/lib/features/selections/check-change";
import { resolveSelection, type ResolvedSelection } from "@/lib/features/selections/resolve";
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

    const { ids, complete } = await findIds(db, selection, delivery_ids?.map(uuidOf));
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

/** Reads in batches, since a rare tag could keep one statement running for too long. */
async function findIds(db: Sql, selection: ResolvedSelection, only: string[] | undefined) {
  const conditions = [
    ownedBy(selection),
    only && sql`id = ANY(${only}::uuid[])`,
    isOutstanding(selection.tenantId ?? undefined),
  ];
  const window = { ...idRange(selection), size: BATCH_SIZE };
  const ids: string[] = [];
  while (ids.length <= MAX_DISMISSED) {
    const [batch] = await db.query<{ ids: string[]; last: string | null }>(sql`
      WITH scanned AS MATERIALIZED (${rowsInWindow(window, DEAD_LETTERS, conditions)})
      SELECT ARRAY(SELECT id::text FROM scanned s WHERE ${deadLetterMatches(selection)}) AS ids,
        (SELECT id FROM scanned ORDER BY id DESC OFFSET ${BATCH_SIZE - 1}::int) AS last`);
    ids.push(...batch!.ids);
    if (!batch!.last) break;
    window.lt = batch!.last;
  }
  return { ids: ids.slice(0, MAX_DISMISSED), complete: ids.length <= MAX_DISMISSED };
}
