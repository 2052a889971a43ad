import { RawJson } from "@/lib/contract/raw-json";
import { subscribesTo, type BroadcastParams } from "./broadcast-params";
import { draftEvent, type DraftEvent } from "@/lib/pipeline/publish/draft";
import { idempotencyCutoffId } from "@/lib/pipeline/publish/idempotency";
import { loadRoutes } from "@/lib/pipeline/publish/routing/load-routes";
import { routeDrafts } from "@/lib/pipeline/publish/routing/route-drafts";
import { insertEvents } from "@/lib/pipeline/publish/sql/insert-events";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { Settings } from "@/lib/platform/config/settings";
import type { TaskStep } from "@/lib/features/tasks/step";

const BATCH_TENANTS = 250;
const BATCH_BYTES = 4 * 1024 * 1024;

/** Publishes to the next batch of tenants, in the order of their ids. */
export const broadcastStep: TaskStep = async (store, task, settings) => {
  const params = task.params as BroadcastParams;
  if (params.ordering_key && (await hasEarlierBroadcast(store, task.id, params.ordering_key))) return null;

  const origin = { tenant: "", field: "", traceparent: params.traceparent ?? undefined };
  const metadata = params.metadata === null ? undefined : new RawJson(params.metadata);
  const draft = draftEvent({ ...params, data: new RawJson(params.data), metadata }, origin);
  const size = Math.min(BATCH_TENANTS, Math.ceil(BATCH_BYTES / draft.bytes.length));
  const tenants = await store.query<{ id: number; external_id: string }>(sql`
    SELECT id, external_id FROM tenants t
    WHERE id > ${(task.cursor as number | null) ?? 0}::int AND id <= ${params.lastTenantId}::int
      AND ${subscribesTo(params.type)}
    ORDER BY id LIMIT ${size}::int`);

  const drafts = tenants.map(({ id, external_id }) => ({ ...draft, tenant: external_id, tenantId: id }));
  const { reached, lanes } = await publishDrafts(store, settings, drafts);
  const queued = task.queued + reached;
  if (tenants.length === size) return { lanes, change: { queued, cursor: tenants.at(-1)!.id } };
  // The payload is removed, so that erasing the tenants' events leaves no copy.
  return { lanes, change: { queued, total: queued, status: "done", params: { type: params.type } } };
};

async function hasEarlierBroadcast(db: Sql, taskId: string, orderingKey: string): Promise<boolean> {
  const earlier = await db.query(sql`
    SELECT id FROM tasks
    WHERE status = 'running' AND kind = 'broadcast' AND id < ${taskId}::uuid AND params->>'ordering_key' = ${orderingKey}
    LIMIT 1`);
  return earlier.length > 0;
}

/** Stores each draft that gets a delivery or a dead letter on some endpoint of its tenant. */
export async function publishDrafts(transaction: Sql, settings: Settings, drafts: DraftEvent[]) {
  const lanes: string[] = [];
  let reached = 0;
  while (drafts.length > 0) {
    const names = drafts.map(({ tenant }) => tenant);
    const tenants = await loadRoutes(transaction, settings, names);
    const notDeleted = drafts.filter(({ tenant, tenantId }) => tenants.get(tenant)?.tenantId === tenantId);
    const routes = notDeleted.map(({ tenant }) => tenants.get(tenant)!);
    const events = (await routeDrafts(notDeleted, routes)).filter(
      ({ deliveries, filterLimitEndpoints }) => deliveries.length + filterLimitEndpoints.length > 0,
    );
    const groups = events.map((event) => [event]);
    const insertions = await insertEvents(transaction, groups);

    drafts = events.flatMap(({ draft, deliveries }, index) => {
      const { stored, conflicts } = insertions[index]!;
      const original = conflicts[0]?.original;
      const isDuplicate =
        original?.fingerprint === draft.fingerprint && original.id >= idempotencyCutoffId(Date.now());
      if (stored) lanes.push(...deliveries.map(({ endpointId }) => endpointId));
      if (stored || isDuplicate) {
        reached++;
        return [];
      }
      // A tenant that has used the key for something else must not miss the broadcast.
      return original ? { ...draft, content: { ...draft.content, idempotency_key: null } } : draft;
    });
  }
  return { reached, lanes };
}
