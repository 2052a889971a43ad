import { notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { findSource } from "@/lib/features/sources/store";
import { deleteAllRejected } from "./store";

const action = "source.messages_discarded";

export const discardRejectedMessage = service(
  operations.sources.discardRejected,
  ({ name, id }, { actor }, { db }) =>
    db.transaction(async (transaction) => {
      const where = { id: uuidOf(id), sourceId: (await findSource(transaction, name)).id };
      const { count } = await transaction.prisma.rejectedMessage.deleteMany({ where });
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
