import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { acknowledge } from "@/lib/pipeline/pull/end-leases";
import { uuidArray } from "@/lib/pipeline/delivery/sql/fragments";
import { sql } from "@/lib/platform/database/database";
import { service } from "@/lib/features/common/service";
import { findPullLane } from "./find-lane";

/** Accepts acks whatever the endpoint's current kind or status, because the receiver has already processed the events. */
export const ackDeliveries = service(operations.endpoints.ack, async (input, { actor }, context) => {
  const { lane, serialDb } = await findPullLane(context.db, actor, input.id);
  const requested = [...new Set(input.delivery_ids)];
  const ids = requested.map(uuidOf);
  await acknowledge({ ...context, db: serialDb }, lane, ids);
  const rows = await context.db.query<{ id: string }>(sql`
    SELECT id FROM deliveries WHERE id = ANY(${uuidArray(ids)}) AND endpoint_id = ${lane}::uuid AND status = 'delivered'`);
  const delivered = new Set(rows.map(({ id }) => id));
  return {
    acknowledged: requested.filter((id) => delivered.has(uuidOf(id))),
    rejected: requested.filter((id) => !delivered.has(uuidOf(id))),
  };
});
