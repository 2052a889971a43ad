import { HOUR_MS } from "@/lib/contract/durations";
import { insertNotices } from "@/lib/features/notices/notice-store";
import { sql, type Database, type Store } from "@/lib/platform/database/database";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";

const NOTICE_MS = 48 * HOUR_MS;
const BATCH_SIZE = 2000;

/**
 * Switches to `wanted` in 48 hours, and notifies every tenant that has an endpoint. The first list applies
 * immediately.
 */
export function announceWebhookIps(
  db: Database,
  wanted: string[],
  now: number,
  immediately = false,
): Promise<void> {
  return db.transaction(async (transaction) => {
    const { webhookIp } = transaction.prisma;
    await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${advisoryLockKey("webhook ips")})`);
    await webhookIp.deleteMany({ where: { usedUntil: { lte: new Date(now) } } });
    const known = await webhookIp.findMany();
    const time = new Date(immediately || known.length === 0 ? now : now + NOTICE_MS);
    const isLater = (other: Date | null) => other === null || other > time;

    const added = [...new Set(wanted)].filter((address) => {
      const row = known.find((each) => each.address === address);
      return !row || row.usedUntil !== null || isLater(row.usedFrom);
    });
    for (const address of added) {
      const usedFrom =
        known.find((row) => row.address === address && !isLater(row.usedFrom))?.usedFrom ?? time;
      await webhookIp.upsert({
        where: { address },
        create: { address, usedFrom },
        update: { usedFrom, usedUntil: null },
      });
    }
    const removed = known
      .filter(({ address, usedUntil }) => !wanted.includes(address) && isLater(usedUntil))
      .map(({ address }) => address);
    await webhookIp.updateMany({ where: { address: { in: removed } }, data: { usedUntil: time } });

    if (known.length === 0 || added.length + removed.length === 0) return;
    await notifyTenants(transaction, { added, removed, effective_at: time.toISOString() });
  });
}

async function notifyTenants(
  transaction: Store,
  detail: { added: string[]; removed: string[]; effective_at: string },
) {
  const tenants = await transaction.query<{ tenantId: number }>(
    sql`SELECT DISTINCT tenant_id AS "tenantId" FROM endpoints WHERE deleted_at IS NULL`,
  );
  const notice = { endpointId: null, kind: "webhook_ips_changing" as const, detail };
  for (let from = 0; from < tenants.length; from += BATCH_SIZE) {
    await insertNotices(
      transaction,
      tenants.slice(from, from + BATCH_SIZE).map((tenant) => ({ ...tenant, ...notice })),
    );
  }
}
