import { expect, test } from "vitest";
import { dataOf, laneOf, useProductWithoutWorkers } from "@/tests/pipeline/support";
import { hold, publishTypes } from "./support";

const product = useProductWithoutWorkers();

test("a hold is released only once an admin's cancellation for its tenants is done", async () => {
  const [{ tenant, receiver }, other] = await Promise.all([laneOf(product), laneOf(product)]);
  const placed = await hold(product, { tenant: tenant.id });
  const everyone = await hold(product, {});
  await publishTypes(tenant, ["bad", "good", "bad"]);

  const { key } = await product.admin.apiKeys.create({
    tenant: other.tenant.id,
    name: "Own",
    scopes: ["manage"],
  });
  await product.clientFor(key).cancellations.create({ selection: { event_type: "bad" } });
  const { id } = await product.admin.cancellations.create({
    selection: { tenant: tenant.id, event_type: "bad" },
  });
  for (const { release } of [placed, everyone]) {
    await expect(release()).rejects.toMatchObject({ status: 409, message: expect.stringContaining(id) });
  }
  await (await hold(product, { tenant: other.tenant.id })).release();

  await product.hookhaul.startWorker();
  await expect.poll(() => product.admin.cancellations.get({ id })).toMatchObject({ status: "done" });
  await Promise.all([placed.release(), everyone.release()]);
  await tenant.settled();
  expect(dataOf(receiver.requests)).toEqual([1]);
});
