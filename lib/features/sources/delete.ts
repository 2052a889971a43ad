import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { plainValues } from "./audited-values";
import { deleteAllRejected } from "./rejected/store";
import { findSource } from "./store";

export const deleteSource = service(operations.sources.delete, async ({ name }, { actor }, { db }) => {
  const source = await findSource(db, name);
  const { id } = source;
  // In batches first, since a cascade over millions of rows would time out.
  await deleteAllRejected(db, id);
  await db.transaction(async (transaction) => {
    const { count } = await transaction.prisma.source.deleteMany({ where: { id } });
    if (count === 0) throw notFound("source", name);
    await audit(transaction, actor, {
      action: "source.deleted",
      targetId: name,
      before: plainValues(source),
    });
  });
});
