import { invalidField, notFound } from "@/lib/contract/errors";
import { createdAt, newUuid, publicId, uuidOf } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson } from "@/lib/contract/raw-json";
import type { Store } from "@/lib/platform/database/database";
import type { Subscription } from "@/lib/platform/database/generated/client";
import type { EndpointChange } from "@/lib/features/endpoints/store";

/** Replaces the subscriptions that have no filter, keeping unchanged rows. Returns whether anything changed. */
export async function setEventTypes(
  transaction: Store,
  endpointId: string,
  types: string[],
): Promise<boolean> {
  const { subscription } = transaction.prisma;
  const unfiltered = { endpointId, filter: null };
  const removed = await subscription.deleteMany({ where: { ...unfiltered, eventType: { notIn: types } } });
  const kept = new Set(
    (await subscription.findMany({ where: unfiltered })).map(({ eventType }) => eventType),
  );
  const added = [...new Set(types)]
    .filter((type) => !kept.has(type))
    .map((eventType) => ({ id: newUuid(), eventType, ...unfiltered }));
  if (added.length > 0) await addSubscriptions(transaction, added, "event_types");
  return removed.count + added.length > 0;
}

/** All rows belong to one endpoint. */
export async function addSubscriptions(
  { prisma }: Store,
  data: Subscription[],
  field: string,
): Promise<void> {
  const max = LIMITS.subscriptionsPerEndpoint;
  const existing = await prisma.subscription.count({ where: { endpointId: data[0]!.endpointId } });
  if (existing + data.length > max) {
    const message = `An endpoint can have ${max} subscriptions. Remove some, or use a pattern such as "payment.*".`;
    throw invalidField(field, message, "limit_reached");
  }
  await prisma.subscription.createMany({ data });
}

export async function removeSubscription(change: EndpointChange, id: string): Promise<void> {
  const { subscription } = change.transaction.prisma;
  const where = { id: uuidOf(id), endpointId: change.endpoint.id };
  const row = await subscription.findUnique({ where });
  if (!row) throw notFound("subscription", id);
  await subscription.deleteMany({ where });
  await change.audit("subscription.deleted", { id, event_type: row.eventType, filter: row.filter });
}

export function presentSubscription({ id, endpointId, eventType, filter }: Subscription) {
  return {
    id: publicId("sub", id),
    endpoint_id: publicId("ep", endpointId),
    event_type: eventType,
    filter: filter === null ? null : new RawJson(filter),
    created_at: createdAt(id),
  };
}
