import { isDeepStrictEqual } from "node:util";
import { DAY_MS } from "@/lib/contract/durations";
import { operations } from "@/lib/contract/operations";
import { snapshotBaselines } from "./sql/samples";
import { sql, type Store } from "@/lib/platform/database/database";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { presentCanary } from "./present";

export const startCanary = service(operations.canary.start, async (input, { actor }, { db }) => {
  const wanted = { pool: input.pool, tiers: [...new Set(input.tiers)].sort() };
  const canary = await db.transaction(async (transaction) => {
    const { prisma } = transaction;
    const before = await lockCanary(transaction);
    const running = before?.rolledBackAt ? null : before;
    // A repeated request must not postpone the evaluation.
    if (running && isDeepStrictEqual(wanted, { pool: running.pool, tiers: running.tiers })) return running;
    // New baselines would include the failures of a canary that ran in the last day.
    const ranUntil = before ? (before.rolledBackAt?.getTime() ?? Infinity) : 0;
    if (ranUntil < Date.now() - DAY_MS) await snapshotBaselines(transaction, Date.now());
    await prisma.canary.deleteMany();
    await audit(transaction, actor, {
      action: "canary.started",
      targetId: wanted.pool,
      detail: wanted,
      before: running && { pool: running.pool, tiers: running.tiers },
      after: wanted,
    });
    return prisma.canary.create({ data: { id: 1, ...wanted, startedAt: new Date() } });
  });
  return presentCanary(db, canary);
});

export const endCanary = service(operations.canary.end, (_input, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const canary = await lockCanary(transaction);
    if (!canary) return;
    await transaction.prisma.canary.deleteMany();
    await transaction.prisma.canaryBaseline.deleteMany();
    await audit(transaction, actor, {
      action: "canary.ended",
      targetId: canary.pool,
      before: { pool: canary.pool, tiers: canary.tiers },
    });
  }),
);

async function lockCanary(transaction: Store) {
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${advisoryLockKey("canary")})`);
  return transaction.prisma.canary.findFirst();
}
