import { expect, onTestFinished } from "vitest";
import { uuidOf } from "@/lib/contract/ids";

/** Places a hold, which is released when the test ends at the latest. */
export async function hold(product, selection) {
  const placed = await product.admin.holds.create({ selection, reason: "Test" });
  const release = () => product.admin.holds.release({ id: placed.id });
  onTestFinished(() => product.sql("DELETE FROM holds WHERE id = $1", [uuidOf(placed.id)]));
  return {
    ...placed,
    release,
    /** Waits until workers have taken this many deliveries out of their queues for it. */
    parked: (count) =>
      expect
        .poll(() =>
          product.sql("SELECT FROM pending_deliveries WHERE hold_id = $1 AND parked", [uuidOf(placed.id)]),
        )
        .toHaveLength(count),
  };
}

/** Of the pending deliveries, oldest first. */
export const waitReasons = async (tenant) =>
  (await tenant.deliveries({ status: "pending" })).toReversed().map(({ waiting_for }) => waiting_for);

/** Publishes an event for each type, with its index as data. */
export const publishTypes = (tenant, types, fields) =>
  tenant.publishMany(types.length, (n) => ({ type: types[n], data: n, ...fields }));
