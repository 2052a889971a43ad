import { expect, test } from "vitest";
import { startReceiver, useSharedProduct } from "@/tests/support";

const product = useSharedProduct();

test.each([2, 3])("a request sent again on a new connection stays within a burst of %i", async (burst) => {
  const receiver = await startReceiver((_request, response) =>
    receiver.requests.length === 2 ? void response.destroy() : 200,
  );
  const tenant = await product.newTenant();
  const config = { max_concurrency: 1, rate_limit: { per_second: 0.001, burst } };
  await tenant.endpoint(receiver, { config });
  await tenant.publishMany(3);

  const tried = async () => (await tenant.deliveries()).filter(({ attempt_count }) => attempt_count > 0);
  await expect.poll(async () => (await tried()).length).toBeGreaterThanOrEqual(2);
  await expect
    .poll(() => tenant.deliveries())
    .toContainEqual(expect.objectContaining({ waiting_for: "rate_limit" }));
  expect(await tried()).toHaveLength(2);
  expect(receiver.requests).toHaveLength(burst);
  expect(receiver.accepted).toHaveLength(burst - 1);
});
