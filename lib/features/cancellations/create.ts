import { newUuid } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import type { Sql } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { authorizeChange, requireAnyField } from "@/lib/features/selections/check-change";
import { resolveSelection, type ResolvedSelection } from "@/lib/features/selections/resolve";
import { COUNT_TIMEOUT_MS } from "@/lib/features/tasks/step";
import { findPending } from "./find-pending";
import { presentCancellation, type CancellationParams } from "./present";

export const createCancellation = idempotentService(
  operations.cancellations.create,
  async ({ selection: requested, dry_run }, { actor }, { db, queues }, save) => {
    requireAnyField(requested);
    const selection = await resolveSelection(db, actor, requested);
    if (dry_run) return { total: await count(db, selection, Infinity), createdNothing: true };
    authorizeChange(actor, selection);

    const { tenantId } = selection;
    const total = await count(db, selection, Date.now() + COUNT_TIMEOUT_MS);
    const id = newUuid();
    const created = await db.transaction(async (store) => {
      // An admin who replays this selection must not reach other tenants.
      const shown = actor.tenant ? { ...requested, tenant: actor.tenant.externalId } : requested;
      const params: CancellationParams = { requested: shown, selection, byAdmin: !actor.tenant };
      const data = { id, kind: "cancellation", tenantId, params, total } as const;
      const cancellation = presentCancellation(await store.prisma.task.create({ data }));
      const detail = { ...requested, total };
      await audit(store, actor, {
        action: "cancellation.created",
        tenantId,
        targetId: cancellation.id,
        detail,
      });
      return save(store, { ...cancellation, createdNothing: false });
    });
    queues.wakeTask(id);
    return created;
  },
);

async function count(db: Sql, selection: ResolvedSelection, deadline: number): Promise<number> {
  let total = 0;
  let before: string | undefined;
  do {
    const { deliveryIds, last } = await findPending(db, selection, before);
    total += deliveryIds.length;
    before = last ?? undefined;
  } while (before && Date.now() < deadline);
  return total;
}
