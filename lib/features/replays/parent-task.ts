import { newUuid } from "@/lib/contract/ids";
import { sql, type Store } from "@/lib/platform/database/database";
import type { Task } from "@/lib/platform/database/generated/client";
import type { TaskProgress } from "@/lib/features/tasks/step";
import type { ReplaySelection } from "./replay-selection";
import { INITIAL_SEARCH_CURSOR, searchReplayItems, type SearchCursor } from "./search-items";

/** A worker gives each running task a turn, so thousands at once would delay every other task. */
const MAX_RUNNING_CHILDREN = 100;

/** `place` is null once every tenant has its child. */
type Cursor = { place: SearchCursor | null };

/** One batch of a replay across tenants, which starts a child replay for each tenant that has a match. */
export async function parentStep(store: Store, task: Task): Promise<TaskProgress | null> {
  const { place } = (task.cursor as Cursor | null) ?? { place: INITIAL_SEARCH_CURSOR };
  const { running, queued, total } = await sumChildren(store, task.id);
  if (!place && running === 0) return { change: { queued, total, status: "done" } };

  const counts = { queued, total: Math.max(task.total, total) };
  if (place && running < MAX_RUNNING_CHILDREN) {
    const next = await startChildren(store, task, place, MAX_RUNNING_CHILDREN - running);
    return { change: { ...counts, cursor: { place: next } } };
  }
  return counts.queued === task.queued && counts.total === task.total ? null : { change: counts };
}

/** Returns where to search next, which is the same place if some of its tenants have to wait. */
async function startChildren(store: Store, parent: Task, place: SearchCursor, limit: number) {
  const selection = parent.params as ReplaySelection;
  const { items, next } = await searchReplayItems(store, selection, place);
  // A tenant can read its child replay, which must not list the ids of other tenants.
  const waiting = await store.query<{ id: number; ownIds: string[] }>(sql`
    SELECT id, ARRAY(
      SELECT delivery_id::text FROM dead_letters
      WHERE delivery_id = ANY(${selection.deliveryIds ?? []}::uuid[]) AND tenant_id = t.id
    ) AS "ownIds"
    FROM tenants t
    WHERE id = ANY(${[...new Set(items.map(({ tenantId }) => tenantId))]}::int[])
      AND NOT EXISTS (SELECT FROM tasks WHERE parent_id = ${parent.id}::uuid AND tenant_id = t.id OFFSET 0)`);
  await store.prisma.task.createMany({
    data: waiting.slice(0, limit).map(({ id: tenantId, ownIds }) => ({
      id: newUuid(),
      kind: "replay",
      parentId: parent.id,
      tenantId,
      params: { ...selection, tenantId, deliveryIds: selection.deliveryIds && ownIds },
    })),
  });
  return waiting.length > limit ? place : next;
}

async function sumChildren(store: Store, parentId: string) {
  const [sums] = await store.query<{ running: number; queued: number; total: number }>(sql`
    SELECT count(*) FILTER (WHERE status = 'running')::int AS running,
      coalesce(sum(queued), 0)::int AS queued, coalesce(sum(total), 0)::int AS total
    FROM tasks WHERE parent_id = ${parentId}::uuid`);
  return sums!;
}

/** Call once the parent is cancelled, so that it starts no more children. */
export async function cancelChildren(store: Store, parentId: string): Promise<void> {
  await store.prisma.task.updateMany({
    where: { parentId, status: "running" },
    data: { status: "cancelled" },
  });
  const { queued } = await sumChildren(store, parentId);
  await store.prisma.task.updateMany({ where: { id: parentId }, data: { queued } });
}
