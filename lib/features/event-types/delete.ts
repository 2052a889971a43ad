import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import type { Store } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import type { Actor } from "@/lib/features/auth/actor";
import { service } from "@/lib/features/common/service";
import { auditedValues } from "./audited-values";
import { lockEventType, invalidateAllRoutes } from "./store";

export const deleteEventType = service(operations.eventTypes.delete, ({ name }, { actor }, { db }) =>
  db.transaction((transaction) => removeEventType(transaction, actor, name)),
);

export async function removeEventType(transaction: Store, actor: Actor, name: string): Promise<void> {
  const eventType = await lockEventType(transaction, name);
  if (!eventType) throw notFound("event type", name);
  await transaction.prisma.eventType.deleteMany({ where: { name } });
  if (eventType.internal || eventType.validate || eventType.versions.length > 0)
    await invalidateAllRoutes(transaction);
  await audit(transaction, actor, {
    action: "event_type.deleted",
    targetId: name,
    detail: { internal: eventType.internal },
    before: auditedValues(eventType),
  });
}
