import { conflict, notFound } from "@/lib/contract/errors";
import { publicId, uuidOf } from "@/lib/contract/ids";
import { holds } from "@/lib/contract/operations/holds";
import type { PendingSelection } from "@/lib/contract/schemas/selection";
import { sql, type Sql } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";

type ReleasedHold = { tenantId: number | null; selection: PendingSelection; reason: string };

/** Workers notice that the hold is gone, and unpark its deliveries. */
export const releaseHold = service(holds.release, ({ id }, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const [released] = await transaction.query<ReleasedHold>(
      sql`DELETE FROM holds WHERE id = ${uuidOf(id)}::uuid RETURNING tenant_id AS "tenantId", selection, reason`,
    );
    if (!released) throw notFound("hold", id);
    const { tenantId, ...detail } = released;
    await requireNoRunningCancellation(transaction, tenantId);
    await audit(transaction, actor, { action: "hold.released", targetId: id, detail });
  }),
);

/**
 * A release would send the deliveries that a cancellation has not reached. A tenant's own cancellations do not count,
 * or one tenant could keep a hold on all tenants in place.
 */
async function requireNoRunningCancellation(db: Sql, tenantId: number | null): Promise<void> {
  const [running] = await db.query<{ id: string }>(sql`
    SELECT id FROM tasks
    WHERE status = 'running' AND kind = 'cancellation' AND params ->> 'byAdmin' = 'true'
      AND coalesce(tenant_id = ${tenantId}::int, true)
    LIMIT 1`);
  if (!running) return;
  throw conflict(
    `The cancellation ${publicId("cnl", running.id)} is still running. Release the hold when it is done, so that nothing is sent that it would cancel.`,
  );
}
