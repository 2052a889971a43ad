import { notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import type { ReplaySelection } from "./replay-selection";
import type { Store } from "@/lib/platform/database/database";
import type { Task } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { visibleTasks } from "@/lib/features/tasks/visible-tasks";

/** A list without a tenant shows a replay across tenants once, without its children. */
export const listedReplays = (tenantId: number | undefined) => ({
  ...visibleTasks("replay", tenantId),
  ...(tenantId === undefined && { parentId: null }),
});

export const WITH_TENANT = { tenant: { select: { externalId: true } } } as const;

export async function findReplay({ prisma }: Store, actor: Actor, id: string) {
  const where = { id: uuidOf(id), ...visibleTasks("replay", actor.tenant?.id) };
  const task = await prisma.task.findFirst({ where, include: WITH_TENANT });
  if (!task) throw notFound("replay", id);
  return task;
}

export function presentReplay(task: Task & { tenant: { externalId: string | null } | null }) {
  const {
    endpointId,
    eventType,
    tag = null,
    cause,
    deliveryIds,
    since,
    until,
    include,
  } = task.params as ReplaySelection;
  return {
    id: publicId("rpl", task.id),
    tenant: task.tenant?.externalId ?? null,
    endpoint_id: endpointId && publicId("ep", endpointId),
    event_type: eventType,
    tag,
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
