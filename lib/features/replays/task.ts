import { firstUuidAt } from "@/lib/contract/ids";
import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import { orderingGroupOf } from "@/lib/pipeline/publish/routing/match-routes";
import { hasNoDelivery } from "./sql/find-backfill";
import { searchReplayItems, INITIAL_SEARCH_CURSOR, type SearchCursor } from "./search-items";
import type { ReplayItem, ReplaySelection } from "./replay-selection";
import { IS_REPLAYABLE } from "@/lib/pipeline/publish/sql/is-replayable";
import { insertFilterDeadLetters } from "@/lib/pipeline/publish/sql/filter-dead-letters";
import { IS_ROUTABLE } from "@/lib/pipeline/publish/sql/internal-types";
import { insertReplayItems, dequeueReplayItems } from "./sql/replay-items";
import { requeue, type Resend } from "./sql/requeue";
import { IS_UNDOABLE } from "./sql/find-deliveries";
import { parentStep } from "./parent-task";
import { moveToFront, releaseAfterReplay } from "./resume";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { sql, type Sql, type Store } from "@/lib/platform/database/database";
import type { Endpoint, Task } from "@/lib/platform/database/generated/client";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import type { Settings } from "@/lib/platform/config/settings";
import type { TaskProgress, TaskStep } from "@/lib/features/tasks/step";

// These cursors are stored in `tasks.cursor`, so their keys cannot be renamed.
type Searching = { place: SearchCursor; found: number };
/** `floor` is the lowest event id left to queue. `mended` lists the lanes whose circuit breaker has been reset. */
type Queueing = { floor: string; mended: string[] };

type EventRow = Pick<Resend, "eventId" | "eventType" | "sizeBytes" | "notBefore">;

/** Finds all items before queuing any, so that a replay never finds its own deliveries. */
export const replayStep: TaskStep = (store, task, settings) => {
  if (task.tenantId === null) return parentStep(store, task);
  const cursor = (task.cursor as Searching | Queueing | null) ?? { place: INITIAL_SEARCH_CURSOR, found: 0 };
  return "place" in cursor ? search(store, task, cursor) : queue(store, task, cursor, settings);
};

async function search(store: Store, task: Task, cursor: Searching): Promise<TaskProgress> {
  const { items, overFilterLimit, next } = await searchReplayItems(
    store,
    task.params as ReplaySelection,
    cursor.place,
  );
  await insertFilterDeadLetters(store, overFilterLimit);
  await insertReplayItems(store, task.id, items);
  const found = cursor.found + items.length;
  if (next) return { change: { cursor: { place: next, found }, total: Math.max(task.total, found) } };
  return { change: { cursor: { floor: firstUuidAt(0), mended: [] }, total: found } };
}

async function queue(store: Store, task: Task, cursor: Queueing, settings: Settings): Promise<TaskProgress> {
  const tenantId = task.tenantId!;
  // A tenant's replays queue one batch at a time, so each sees all that the others have sent.
  await store.query(sql`SELECT pg_advisory_xact_lock(${advisoryLockKey("replays")}, ${tenantId}::int)::text`);
  const { items, nextMinEventId } = await dequeueReplayItems(store, task.id, cursor.floor);

  const events = await lockEvents(store, items);
  // Locked, so that an ordering change either commits before this batch or sees the batch's rows.
  const endpoints = await store.query<Pick<Endpoint, "id" | "config">>(sql`
    SELECT id, config FROM endpoints
    WHERE id = ANY(${lanesOf(items)}::uuid[]) AND deleted_at IS NULL AND disabled_reason IS NULL
    ORDER BY id FOR SHARE`);
  const orderings = new Map(endpoints.map((row) => [row.id, deliveryConfigOf(settings, row).ordering]));
  const sendable = items.filter((item) => events.has(item.eventId) && orderings.has(item.endpointId));

  const lanes = lanesOf(sendable);
  const toReset = lanes.filter((lane) => !cursor.mended.includes(lane));
  await invalidateLanes(store, toReset, { resetBreaker: true });

  const resends = (await claimUnreplayed(store, sendable)).map((item) => ({
    ...events.get(item.eventId)!,
    tenantId,
    endpointId: item.endpointId,
    chain: orderingGroupOf(orderings.get(item.endpointId)!, item.orderingKey),
    replayOf: item.source === "backfill" ? null : item.sourceId,
  }));
  const deliveryIds = await requeue(store, resends, null);
  const { resume, staysPaused, endpointId } = task.params as ReplaySelection;
  if (resume) await moveToFront(store, deliveryIds);

  const queued = task.queued + resends.length;
  if (!nextMinEventId) {
    const toWake = resume && !staysPaused ? await releaseAfterReplay(store, endpointId!) : lanes;
    return { lanes: toWake, change: { queued, status: "done" } };
  }
  return {
    lanes,
    change: { queued, cursor: { floor: nextMinEventId, mended: [...cursor.mended, ...toReset] } },
  };
}

const lanesOf = (items: ReplayItem[]) => [...new Set(items.map(({ endpointId }) => endpointId))];

/** Returns the events that still have a payload, and blocks their erasure until the commit. */
async function lockEvents(transaction: Sql, items: ReplayItem[]): Promise<Map<string, EventRow>> {
  const rows = await transaction.query<EventRow>(sql`
    SELECT id AS "eventId", type AS "eventType", size_bytes AS "sizeBytes", deliver_at AS "notBefore" FROM events
    WHERE id = ANY(${items.map(({ eventId }) => eventId)}::uuid[]) AND ${IS_REPLAYABLE} FOR SHARE`);
  return new Map(rows.map((row) => [row.eventId, row]));
}

/** Skips items that another replay has sent since the search, and backfill events whose type is now internal. */
async function claimUnreplayed(transaction: Sql, items: ReplayItem[]): Promise<ReplayItem[]> {
  const deadLetters = items.filter(({ source }) => source === "dead_lettered");
  const cancelled = items.filter(({ source }) => source === "cancelled");
  const missed = items.filter(({ source }) => source === "backfill");
  const rows = await transaction.query<{ id: string }>(sql`
    WITH claimed AS (
      UPDATE dead_letters SET replayed = true
      WHERE delivery_id = ANY(${deadLetters.map(({ sourceId }) => sourceId)}::uuid[]) AND replayed IS NOT true
      RETURNING delivery_id
    )
    SELECT delivery_id AS id FROM claimed
    UNION ALL
    SELECT id FROM deliveries d
    WHERE id = ANY(${cancelled.map(({ sourceId }) => sourceId)}::uuid[]) AND ${IS_UNDOABLE}
    UNION ALL
    SELECT id FROM events e
    WHERE id = ANY(${missed.map(({ eventId }) => eventId)}::uuid[]) AND ${IS_ROUTABLE}
      AND ${hasNoDelivery(sql`e.id`, sql`${missed[0]?.endpointId ?? null}::uuid`)}`);
  const unreplayed = new Set(rows.map(({ id }) => id));
  return items.filter(({ source, sourceId }) => source === "delivered" || unreplayed.has(sourceId));
}
