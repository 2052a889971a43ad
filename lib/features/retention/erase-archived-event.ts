import { uuidOf, uuidTime } from "@/lib/contract/ids";
import { lockArchivedBefore, recordArchiveErasure } from "./sql/archive-erasures";
import type { Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { audit } from "@/lib/features/audit/write";

/**
 * Records an erasure if the event is old enough to be archived. Returns true if the database no longer has the event,
 * so nothing else needs erasing. The web process cannot read the archive, so `tenantId` is checked when the archive is
 * read.
 */
export async function eraseArchivedEvent(
  transaction: Store,
  actor: Actor,
  id: string,
  tenantId: number | null,
): Promise<boolean> {
  const eventId = uuidOf(id);
  if (uuidTime(eventId) >= (await lockArchivedBefore(transaction))) return false;
  const isNew = await recordArchiveErasure(transaction, { eventId, tenantId });
  if ((await transaction.prisma.event.count({ where: { id: eventId } })) > 0) return false;
  if (isNew) await audit(transaction, actor, { action: "event.erased", tenantId, targetId: id });
  return true;
}
