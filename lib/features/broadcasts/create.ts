import { newUuid, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { subscribesTo, type BroadcastParams } from "./broadcast-params";
import { draftEvent, type DraftEvent } from "@/lib/pipeline/publish/draft";
import { idempotencyCutoffId, idempotencyConflict } from "@/lib/pipeline/publish/idempotency";
import { sql, type Sql } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { readBroadcast } from "./get";

/** Broadcasts keep their idempotency keys beside those of events, under an id that no tenant has. */
const NO_TENANT = 0;

export const createBroadcast = idempotentService(
  operations.broadcasts.create,
  async (content, { actor, traceparent }, { db, queues, publisher }, keep) => {
    const draft = draftEvent(content, { tenant: "", field: "", traceparent });
    await publisher.validator.validateOne(draft);
    const id = newUuid();
    const broadcast = await db.transaction(async (store) => {
      const owner = await claimKey(store, draft, id);
      if (owner !== id) return readBroadcast(store, owner);

      const [audience] = await store.query<{ total: number; last: number }>(sql`
        SELECT count(*)::int AS total, coalesce(max(id), 0) AS last FROM tenants t WHERE ${subscribesTo(content.type)}`);
      const params: BroadcastParams = {
        ...content,
        data: content.data.text,
        metadata: content.metadata?.text ?? null,
        traceparent: draft.traceparent ?? null,
        lastTenantId: audience!.last,
      };
      await store.prisma.task.createMany({ data: { id, kind: "broadcast", params, total: audience!.total } });
      await audit(store, actor, {
        action: "broadcast.created",
        targetId: publicId("brd", id),
        detail: { type: content.type },
      });
      return keep(store, await readBroadcast(store, id));
    });
    queues.wakeTask(id);
    return broadcast;
  },
);

/** Returns the broadcast that owns the draft's idempotency key: `id`, unless the draft is a duplicate. */
async function claimKey(transaction: Sql, { content, fingerprint }: DraftEvent, id: string): Promise<string> {
  const key = content.idempotency_key;
  if (!key) return id;
  await transaction.query(sql`
    DELETE FROM event_keys
    WHERE tenant_id = ${NO_TENANT}::int AND key = ${key} AND event_id < ${idempotencyCutoffId(Date.now())}::uuid`);
  const [owner] = await transaction.query<{ event_id: string; fingerprint: string }>(sql`
    INSERT INTO event_keys (tenant_id, key, event_id, fingerprint, matched_endpoints)
    VALUES (${NO_TENANT}::int, ${key}, ${id}::uuid, ${fingerprint}, 0)
    ON CONFLICT (tenant_id, key) DO UPDATE SET key = excluded.key
    RETURNING event_id, fingerprint`);
  if (owner!.fingerprint !== fingerprint) throw idempotencyConflict("");
  return owner!.event_id;
}
