import { uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { acknowledge } from "@/lib/pipeline/pull/end-leases";
import { uuidArray } from "@/lib/pipeline/delivery/sql/fragments";
import { sql } from "@/lib/platform/database/database";
import { service } from "@/lib/features/common/service";
import { findPullLane } from "./find-lane";

/** Whatever the endpoint's kind or status is by now: the receiver has done its work. */
export const ackDeliveries = service(operations.endpoints.ack, async (input, { actor }, context) => {
  const { lane, inLine } = await findPullLane(context.db, actor, input.id);
  const given = [...new Set(input.delivery_ids)];
  const ids = given.map(uuidOf);
  await acknowledge({ ...context, db: inLine }, lane, ids);
  const rows = await context.db.query<{ id: string }>(sql`
    SELECT id FROM deliveries WHERE id = ANY(${uuidArray(ids)}) AND endpoint_id = ${lane}::uuid AND status = 'delivered'`);
  const delivered = new Set(rows.map(({ id }) => id));
  return {
    acknowledged: given.filter((id) => delivered.has(uuidOf(id))),
    rejected: given.filter((id) => !delivered.has(uuidOf(id))),
  };
});
