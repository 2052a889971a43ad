import { publicId } from "@/lib/contract/ids";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import { lockClosing } from "@/lib/pipeline/delivery/sql/lock-closing";
import { sql, type Store } from "@/lib/platform/database/database";
import { audit } from "@/lib/features/audit/write";
import { authorize, type Actor } from "@/lib/features/auth/actor";
import { queueStatusEvent } from "@/lib/features/notices/endpoint-events";
import { noLaterThanNow } from "@/lib/features/selections/resolve";
import type { ReplaySelection } from "./replay-selection";

/** Puts a position below every one that the sequence gives, and leaves it a safe integer. */
const FRONT_OFFSET = 2 ** 52;

/**
 * Turns a disabled endpoint into a paused one, so that new events wait while the replay is queued.
 * Returns the selection, extended to the last delivery that the endpoint dead-lettered.
 */
export async function pauseForReplay(
  transaction: Store,
  actor: Actor,
  selection: ReplaySelection,
  until: string | null | undefined,
): Promise<ReplaySelection> {
  authorize(actor, "manage_endpoints");
  const id = selection.endpointId!;
  await lockClosing(transaction, id);
  await transaction.prisma.endpoint.updateMany({
    where: { id },
    data: { disabledReason: null, paused: true },
  });
  await invalidateLanes(transaction, [id]);
  const { tenantId } = selection;
  await audit(transaction, actor, {
    action: "endpoint.resumed",
    tenantId,
    targetId: publicId("ep", id),
    before: { status: "disabled" },
    after: { status: "paused" },
  });
  await queueStatusEvent(transaction, id);
  return { ...selection, until: noLaterThanNow(until) };
}

/** The deliveries keep their order among themselves, and follow those of an earlier call. */
export async function moveToFront(transaction: Store, deliveryIds: string[]): Promise<void> {
  await transaction.query(sql`
    UPDATE pending_deliveries SET position = position - ${String(FRONT_OFFSET)}::bigint
    WHERE delivery_id = ANY(${deliveryIds}::uuid[])`);
}

/** For a user's own pause. Call it before writing the endpoint, since a replay locks its task first. */
export async function keepPausedAfterReplay(transaction: Store, endpointId: string): Promise<void> {
  await transaction.query(sql`
    UPDATE tasks SET params = params::jsonb || '{"staysPaused": true}'
    WHERE status = 'running' AND params ->> 'resume' = 'true' AND params ->> 'endpointId' = ${endpointId}::text`);
}

/** Ends the pause of `pauseForReplay`. Returns the lanes to wake after the commit. */
export async function releaseAfterReplay(transaction: Store, endpointId: string): Promise<string[]> {
  await transaction.prisma.endpoint.updateMany({ where: { id: endpointId }, data: { paused: false } });
  await queueStatusEvent(transaction, endpointId);
  return invalidateLanes(transaction, [endpointId], { resetBreaker: true });
}
