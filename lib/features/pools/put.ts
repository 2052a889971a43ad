import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { readPoolStatuses } from "./status";

export const putPool = service(operations.pools.put, async ({ name, fallback }, { actor }, { db }) => {
  if (fallback === name) {
    throw invalidField(
      "fallback",
      "A pool cannot be its own fallback. Use another pool, or null for no fallback.",
    );
  }
  await db.transaction(async (transaction) => {
    const { pool } = transaction.prisma;
    const before = await pool.findUnique({ where: { name } });
    // Without a row, a pool that is no longer used leaves the list.
    if (fallback === null) await pool.deleteMany({ where: { name } });
    else await pool.upsert({ where: { name }, create: { name, fallback }, update: { fallback } });
    await audit(transaction, actor, {
      action: "pool.updated",
      targetId: name,
      detail: { fallback },
      before: { fallback: before?.fallback },
      after: { fallback },
    });
  });
  return (await readPoolStatuses(db, name)).find((pool) => pool.name === name)!;
});
