import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/services/audit/record";
import { service } from "@/lib/services/service";
import { lockEventType, rerouteAll } from "./record";

export const deleteEventType = service(operations.eventTypes.delete, ({ name }, { actor }, { db }) =>
  db.transaction(async (transaction) => {
    const entry = await lockEventType(transaction, name);
    if (!entry) throw notFound("event type", name);
    await transaction.prisma.eventType.deleteMany({ where: { name } });
    if (entry.internal || entry.validate || entry.versions.length > 0) await rerouteAll(transaction);
    const detail = { internal: entry.internal };
    await audit(transaction, actor, { action: "event_type.deleted", tenantId: null, targetId: name, detail });
  }),
);
