import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { auditedValues } from "./audited-values";
import { lockEventType, invalidateAllRoutes } from "./store";

export const deleteEventType = service(operations.eventTypes.delete, ({ name }, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const eventType = await lockEventType(transaction, name);
    if (!eventType) throw notFound("event type", name);
    await transaction.prisma.eventType.deleteMany({ where: { name } });
    if (eventType.internal || eventType.validate || eventType.versions.length > 0)
      await invalidateAllRoutes(transaction);
    const detail = { internal: eventType.internal };
    await audit(transaction, actor, {
      action: "event_type.deleted",
      targetId: name,
      detail,
      before: auditedValues(eventType),
    });
  }),
);
