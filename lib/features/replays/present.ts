import { notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import type { ReplaySelection } from "./replay-selection";
import type { Store } from "@/lib/platform/database/database";
import type { Task } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";

export const replayTaskFilter = (tenantId: number | undefined) =>
  ({ kind: "replay", tenantId, tenant: { externalId: { not: null } } }) as const;

export const WITH_TENANT = { tenant: { select: { externalId: true } } } as const;

export async function findReplay({ prisma }: Store, actor: Actor, id: string) {
  const where = { id: uuidOf(id), ...replayTaskFilter(actor.tenant?.id) };
  const task = await prisma.task.findFirst({ where, include: WITH_TENANT });
  if (!task) throw notFound("replay", id);
  return task;
}

export function presentReplay(task: Task & { tenant: { externalId: string | null } | null }) {
  const { endpointId, eventType, cause, deliveryIds, since, until, include } = task.params as ReplaySelection;
  return {
    id: publicId("rpl", task.id),
    tenant: task.tenant!.externalId!,
    endpoint_id: endpointId && publicId("ep", endpointId),
    event_type: eventType,
    cause,
    delivery_ids: deliveryIds && deliveryIds.map((id) => publicId("dlv", id)),
    since,
    until,
    include,
    status: task.status,
    total: task.total,
    queued: task.queued,
    created_at: createdAt(task.id),
  };
}
