import { newUuid } from "@/lib/contract/ids";
import { sql, type Sql, type Store } from "@/lib/platform/database/database";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";

const LOCK = advisoryLockKey("archive erasures");

/** Waits for erasures in progress, and blocks new erasures until the transaction ends. */
export async function blockErasures(transaction: Sql): Promise<void> {
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${LOCK})`);
}

/**
 * Events from before this time may be in the archive; 0 if none is. Until the transaction ends, the time does not
 * change and no event is restored.
 */
export async function lockArchivedBefore(transaction: Store): Promise<number> {
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock_shared(${LOCK})`);
  const { archivedBefore } = await transaction.prisma.installation.findUniqueOrThrow({ where: { id: 1 } });
  return archivedBefore?.getTime() ?? 0;
}

/** Without `eventId` it covers all of a tenant's events, and without `tenantId` any tenant's. False if already recorded. */
export async function recordArchiveErasure(
  { prisma }: Store,
  erasure: { eventId: string | null; tenantId: number | null },
): Promise<boolean> {
  if (await prisma.archiveErasure.findFirst({ where: erasure })) return false;
  await prisma.archiveErasure.createMany({ data: { id: newUuid(), ...erasure } });
  return true;
}
