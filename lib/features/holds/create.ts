import { limitReached } from "@/lib/contract/errors";
import { firstUuidAt, newUuid, publicId } from "@/lib/contract/ids";
import { holds } from "@/lib/contract/operations/holds";
import type { PendingSelection } from "@/lib/contract/schemas/selection";
import type { Store } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import type { Actor } from "@/lib/features/auth/actor";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { resolveSelection } from "@/lib/features/selections/resolve";
import { presentHold } from "./present";

/** Workers compare deliveries with every hold. */
const MAX_HOLDS = 100;

export const createHold = idempotentService(holds.create, ({ selection, reason }, { actor }, { db }, save) =>
  db.transaction(async (transaction) => {
    const { prisma } = transaction;
    const columns = await columnsOf(transaction, actor, selection);
    if ((await prisma.hold.count()) >= MAX_HOLDS) {
      throw limitReached(
        `There can be at most ${MAX_HOLDS} holds. Release one, or replace several with one wider selection.`,
      );
    }
    const id = newUuid();
    // The entry belongs to no tenant, because the reason is for the operator's staff.
    const detail = { selection, reason };
    await audit(transaction, actor, { action: "hold.created", targetId: publicId("hld", id), detail });
    const hold = await prisma.hold.create({
      data: { id, ...columns, selection, reason, createdBy: actor.name },
    });
    return save(transaction, await presentHold(transaction, hold));
  }),
);

async function columnsOf(store: Store, actor: Actor, selection: PendingSelection) {
  const { tenantId, endpointId, eventType, tag } = await resolveSelection(store, actor, selection);
  // The resolved period ends now, but a hold also covers later deliveries.
  const [sinceId, untilId] = [selection.since, selection.until].map(
    (time) => time && firstUuidAt(Date.parse(time)),
  );
  return { tenantId, endpointId, eventType, tag, sinceId, untilId };
}
