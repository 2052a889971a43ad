import { firstUuidAt } from "@/lib/contract/ids";
import { configOf } from "@/lib/engine/endpoint";
import { chainOf } from "@/lib/engine/policy/routing";
import { hasNoDelivery } from "@/lib/engine/replay/find-backfill";
import { searchFrom, START, type Place } from "@/lib/engine/replay/search";
import type { Item, Selection } from "@/lib/engine/replay/selection";
import { IS_REPLAYABLE } from "@/lib/engine/sql/closed-days";
import { insertFilterDeadLetters } from "@/lib/engine/sql/filter-dead-letters";
import { MAY_BE_ROUTED } from "@/lib/engine/sql/internal-types";
import { keepItems, takeItems } from "@/lib/engine/sql/replay-items";
import { requeue, type Resend } from "@/lib/engine/sql/requeue";
import { touchLanes } from "@/lib/engine/sql/touch-lanes";
import { sql, type Sql, type Store } from "@/lib/infra/database/database";
import type { Endpoint, Task } from "@/lib/infra/database/generated/client";
import { lockKey } from "@/lib/infra/database/schema-scope";
import type { Settings } from "@/lib/infra/settings";
import type { Progress, Step } from "./step";

type Searching = { place: Place; found: number };
/** `mended` lists the lanes that have been told that their receiver may be back. */
type Queueing = { floor: string; mended: string[] };

type EventRow = Pick<Resend, "eventId" | "eventType" | "sizeBytes" | "notBefore">;

/** Finds everything first and queues it afterwards, so it never meets its own replays. */
export const replayStep: Step = (store, task, settings) => {
  const cursor = (task.cursor as Searching | Queueing | null) ?? { place: START, found: 0 };
  return "place" in cursor ? search(store, task, cursor) : queue(store, task, cursor, settings);
};

async function search(store: Store, task: Task, cursor: Searching): Promise<Progress> {
  const { items, undecided, next } = await searchFrom(store, task.params as Selection, cursor.place);
  await insertFilterDeadLetters(store, undecided);
  await keepItems(store, task.id, items);
  const found = cursor.found + items.length;
  if (next) return { change: { cursor: { place: next, found }, total: Math.max(task.total, found) } };
  return { change: { cursor: { floor: firstUuidAt(0), mended: [] }, total: found } };
}

async function queue(store: Store, task: Task, cursor: Queueing, settings: Settings): Promise<Progress> {
  const tenantId = task.tenantId!;
  // A tenant's replays queue one page at a time, so each sees all that the others have sent.
  await store.query(sql`SELECT pg_advisory_xact_lock(${lockKey("replays")}, ${tenantId}::int)::text`);
  const { items, nextFloor } = await takeItems(store, task.id, cursor.floor);

  const events = await lockEvents(store, items);
  // Locked, so that a change of ordering comes wholly before this page or finds its rows.
  const endpoints = await store.query<Pick<Endpoint, "id" | "config">>(sql`
    SELECT id, config FROM endpoints
    WHERE id = ANY(${lanesOf(items)}::uuid[]) AND deleted_at IS NULL AND disabled_reason IS NULL
    ORDER BY id FOR SHARE`);
  const orderings = new Map(endpoints.map((row) => [row.id, configOf(settings, row).ordering]));
  const sendable = items.filter((item) => events.has(item.eventId) && orderings.has(item.endpointId));

  const lanes = lanesOf(sendable);
  const unmended = lanes.filter((lane) => !cursor.mended.includes(lane));
  await touchLanes(store, unmended, { mend: true });

  const resends = (await stillOwed(store, sendable)).map((item) => ({
    ...events.get(item.eventId)!,
    tenantId,
    endpointId: item.endpointId,
    chain: chainOf(orderings.get(item.endpointId)!, item.orderingKey),
    replayOf: item.source === "backfill" ? null : item.sourceId,
  }));
  await requeue(store, resends, null);

  const queued = task.queued + resends.length;
  if (!nextFloor) return { lanes, change: { queued, status: "done" } };
  return { lanes, change: { queued, cursor: { floor: nextFloor, mended: [...cursor.mended, ...unmended] } } };
}

const lanesOf = (items: Item[]) => [...new Set(items.map(({ endpointId }) => endpointId))];

/** Those that still have their payload, which then cannot be erased before the commit. */
async function lockEvents(transaction: Sql, items: Item[]): Promise<Map<string, EventRow>> {
  const rows = await transaction.query<EventRow>(sql`
    SELECT id AS "eventId", type AS "eventType", size_bytes AS "sizeBytes", deliver_at AS "notBefore" FROM events
    WHERE id = ANY(${items.map(({ eventId }) => eventId)}::uuid[]) AND ${IS_REPLAYABLE} FOR SHARE`);
  return new Map(rows.map((row) => [row.eventId, row]));
}

/** Leaves out what another replay has sent since it was found, and missed events whose type has turned internal. */
async function stillOwed(transaction: Sql, items: Item[]): Promise<Item[]> {
  const dead = items.filter(({ source }) => source === "dead_lettered");
  const missed = items.filter(({ source }) => source === "backfill");
  const rows = await transaction.query<{ id: string }>(sql`
    WITH claimed AS (
      UPDATE dead_letters SET replayed = true
      WHERE delivery_id = ANY(${dead.map(({ sourceId }) => sourceId)}::uuid[]) AND replayed IS NOT true
      RETURNING delivery_id
    )
    SELECT delivery_id AS id FROM claimed
    UNION ALL
    SELECT id FROM events e
    WHERE id = ANY(${missed.map(({ eventId }) => eventId)}::uuid[]) AND ${MAY_BE_ROUTED}
      AND ${hasNoDelivery(sql`e.id`, sql`${missed[0]?.endpointId ?? null}::uuid`)}`);
  const owed = new Set(rows.map(({ id }) => id));
  return items.filter(({ source, sourceId }) => source === "delivered" || owed.has(sourceId));
}
