import { expect, test } from "vitest";
import { problemOf } from "@/lib/contract/health";
import { laneOf } from "@/tests/pipeline/support";
import { useSharedProduct } from "@/tests/support";
import { ONE_ATTEMPT } from "@/tests/support/history";
import { ago, DAY, MINUTE } from "./support";

const product = useSharedProduct();

/** Waits until the tenant and its endpoint have this health, for both periods. */
async function expectHealth({ tenant }, state, problem) {
  const read = async (period) => {
    const tenants = await product.admin.stats.tenants({ search: tenant.id, period });
    const endpoints = await product.admin.stats.endpoints({ tenant: tenant.id, period });
    return [tenants.data.find((row) => row.tenant === tenant.id), ...endpoints.data];
  };
  await expect
    .poll(async () => [...(await read("hour")), ...(await read("day"))])
    .toMatchObject(Array(4).fill({ state, problem }));
}

test("an endpoint is healthy again once its dead letters are replayed", async () => {
  const lane = await laneOf(product, () => 500, ONE_ATTEMPT);
  const { tenant } = lane;
  const totals = async () => (await product.admin.stats.get({ tenant: tenant.id })).totals;
  await expectHealth(lane, "idle", null);
  await tenant.publishMany(20);
  await tenant.settled();
  await expectHealth(lane, "degraded", "dead_letters");
  await expect.poll(totals).toMatchObject({ outstanding_dead_letters: 20 });

  lane.receiver.answer = () => 200;
  await product.admin.replays.create({ tenant: tenant.id, since: ago(DAY) });
  await expect
    .poll(totals)
    .toMatchObject({ deliveries: { delivered: 20, dead_lettered: 20 }, outstanding_dead_letters: 0 });
  await expectHealth(lane, "healthy", null);
});

test("an open circuit breaker is failing at once, however many successes came before", async () => {
  const lane = await laneOf(product, () => 200, { circuit_breaker: { failures: 2, cooldown_ms: 60_000 } });
  await lane.tenant.publishMany(200);
  await lane.tenant.settled();
  await expectHealth(lane, "healthy", null);

  lane.receiver.answer = () => 500;
  await lane.tenant.publishMany(3);
  await expectHealth(lane, "failing", "circuit_open");

  for (const { id } of await lane.tenant.deliveries({ status: "pending" }))
    await product.admin.deliveries.cancel({ id });
  await expectHealth(lane, "healthy", null);
});

test("one rejected event is not failing, however long ago it was", async () => {
  const lane = await laneOf(product, () => 400, { retry_policy: { on_client_error: "fail" } });
  await lane.tenant.publish();
  await lane.tenant.settled();
  await expectHealth(lane, "degraded", "dead_letters");

  const endpoint = await product.admin.endpoints.get({ id: lane.id });
  const work = { backlog: 0, waitingSince: null, deadLetters: 1 };
  expect(endpoint.failing_since).not.toBeNull();
  expect(problemOf(endpoint, work, Date.now() + DAY)).toBe("dead_letters");

  await product.admin.deliveries.dismiss({ id: (await lane.tenant.deliveries())[0].id });
  await expectHealth(lane, "healthy", null);
});

test("a disabled endpoint is failing", async () => {
  const lane = await laneOf(product, () => 410);
  await lane.tenant.publish();
  await expectHealth(lane, "failing", "disabled");
});

const failedFor = (ms) => ({ failing_since: ago(ms + 1000), last_failure: { attempted_at: ago(0) } });

test.each([
  ["no_success", failedFor(5 * MINUTE), { deadLetters: 1 }],
  [null, failedFor(DAY), {}],
  ["retrying", failedFor(4 * MINUTE), { backlog: 1 }],
  [null, failedFor(4 * MINUTE), {}],
  [null, { ...failedFor(DAY), status: "paused", circuit_open_until: ago(0) }, {}],
  ["old_backlog", { status: "paused" }, { backlog: 1, waitingSince: Date.now() - 6 * MINUTE }],
  [null, {}, { backlog: 1000, waitingSince: Date.now() - MINUTE }],
])("the problem is %s for %o with %o", (problem, receiver, work) => {
  const nothing = { backlog: 0, waitingSince: null, deadLetters: 0 };
  expect(problemOf({ status: "active", ...receiver }, { ...nothing, ...work }, Date.now())).toBe(problem);
});
