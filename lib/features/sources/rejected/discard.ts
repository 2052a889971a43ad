import { notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { findSource } from "@/lib/features/sources/store";
import { sql } from "@/lib/platform/database/database";
import { deleteAllRejected, discardWhere } from "./store";

const action = "source.messages_discarded";

export const discardRejectedMessage = service(
  operations.sources.discardRejected,
  ({ name, id }, { actor }, { db }) =>
    db.transaction(async (transaction) => {
      const source = await findSource(transaction, name);
      const count = await discardWhere(
        transaction,
        sql`id = ${uuidOf(id)}::uuid AND source_id = ${source.id}::uuid`,
      );
      if (count === 0) throw notFound("rejected message", id);
      await audit(transaction, actor, { action, targetId: name, detail: { count } });
    }),
);

export const discardAllRejectedMessages = service(
  operations.sources.discardAllRejected,
  async ({ name }, { actor }, { db }) => {
    const count = await deleteAllRejected(db, (await findSource(db, name)).id);
    if (count > 0) await audit(db, actor, { action, targetId: name, detail: { count } });
    return { discarded: count };
  },
);
