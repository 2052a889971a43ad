import { expect, test } from "vitest";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { ONE_ATTEMPT, tenantClient, waitForTask } from "@/tests/support/history";

const product = useSharedProduct();

async function deadLetter() {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(() => 500)]);
  await tenant.endpoint(receiver, { config: ONE_ATTEMPT });
  await tenant.publish();
  const [{ id }] = await tenant.settled();
  return { tenant, id };
}

test("a replay across tenants shows each tenant only the ids of its own dead letters", async () => {
  const deadLetters = await Promise.all([deadLetter(), deadLetter()]);
  const started = await product.admin.replays.create({ delivery_ids: deadLetters.map(({ id }) => id) });
  expect(await waitForTask(product, started)).toMatchObject({ queued: 2 });
  for (const { tenant, id } of deadLetters) {
    const { replays } = await tenantClient(product, tenant);
    expect((await replays.list()).data).toMatchObject([{ delivery_ids: [id], queued: 1 }]);
  }
});
