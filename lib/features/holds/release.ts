import { notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { holds } from "@/lib/contract/operations/holds";
import type { PendingSelection } from "@/lib/contract/schemas/selection";
import { sql } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";

/** Workers notice that the hold is gone, and unpark its deliveries. */
export const releaseHold = service(holds.release, ({ id }, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const [detail] = await transaction.query<{ selection: PendingSelection; reason: string }>(
      sql`DELETE FROM holds WHERE id = ${uuidOf(id)}::uuid RETURNING selection, reason`,
    );
    if (!detail) throw notFound("hold", id);
    await audit(transaction, actor, { action: "hold.released", targetId: id, detail });
  }),
);
