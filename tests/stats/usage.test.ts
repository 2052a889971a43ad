import { expect, test } from "vitest";
import { usageMonths } from "@/lib/contract/schemas/usage";
import { runMaintenance } from "@/lib/features/retention/maintenance-job";
import { useRuntime } from "@/tests/notices/support";
import { startReceiver, useProduct } from "@/tests/support";
import { keepWithinOneMonth } from "@/tests/support/calendar";
import { SHORT_LEASE } from "@/tests/pipeline/support";
import { ONE_ATTEMPT } from "@/tests/support/history";

const product = useProduct({ env: SHORT_LEASE });
const runtime = useRuntime(product);
keepWithinOneMonth();

const usageOf = async ({ id }, month) => (await product.admin.stats.usage({ tenant: id, month })).data;
const maintain = () => runMaintenance(runtime, new AbortController().signal);

test("counts events, replays and attempts once, and no duplicate or test event", async () => {
  const [tenant, idle] = [await product.newTenant(), await product.newTenant()];
  const healthy = await tenant.endpoint(await startReceiver(), { event_types: ["order.*"] });
  await tenant.endpoint(await startReceiver(() => 500), {
    event_types: ["order.created"],
    config: { ...ONE_ATTEMPT, retry_policy: { schedule_ms: [100] } },
  });
  await tenant.publish({ data: "é", metadata: { not: "counted" }, idempotency_key: "a" });
  await tenant.publish({ data: "é", idempotency_key: "a" });
  await expect(tenant.publish({ data: "other", idempotency_key: "a" })).rejects.toMatchObject({
    status: 409,
  });
  const unrouted = await tenant.publish({ type: "user.created", data: 12345 });
  await product.admin.endpoints.test({ id: healthy.id });
  const delivered = (await tenant.settled()).find(({ status }) => status === "delivered");
  await product.admin.deliveries.replay({ id: delivered.id });
  await tenant.settled();
  await product.admin.events.erasePayload({ id: unrouted.id });

  const row = { tenant: tenant.id, name: "Test", deleted: false, month: usageMonths(Date.now())[0] };
  const expected = [{ ...row, events: 2, deliveries: 3, attempts: 4, payload_bytes: 9 }];
  expect(await usageOf(tenant)).toEqual(expected);
  await expect.poll(() => product.sql("SELECT FROM rollup_deltas")).toEqual([]);
  await Promise.all([maintain(), maintain()]);
  expect(await product.sql("SELECT FROM usage_deltas")).toEqual([]);
  expect(await usageOf(tenant)).toEqual(expected);
  expect(await usageOf(idle)).toMatchObject([{ events: 0, deliveries: 0, attempts: 0, payload_bytes: 0 }]);
});

test("equals the stored history after a worker is killed", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await tenant.endpoint(receiver);
  await tenant.publishMany(300, () => ({ data: 10 }));
  await receiver.received(50);
  product.hookhaul.workers[0].signal("SIGKILL");
  await product.hookhaul.startWorker();
  const attempts = (await tenant.settled()).reduce((sum, delivery) => sum + delivery.attempt_count, 0);
  await maintain();
  expect(await usageOf(tenant)).toMatchObject([
    { events: 300, deliveries: 300, attempts, payload_bytes: 600 },
  ]);
});

test("a deleted tenant keeps its usage, and a new tenant with its id starts at zero", async () => {
  const [tenant, unused] = [await product.newTenant(), await product.newTenant()];
  await tenant.publishMany(3);
  for (const { id } of [tenant, unused]) await product.admin.tenants.delete({ id });
  await expect.poll(() => product.sql("SELECT FROM tasks WHERE status = 'running'")).toEqual([]);
  await product.admin.tenants.put({ id: tenant.id, name: "Again" });

  const rows = [];
  for await (const row of product.admin.stats.usage({ tenant: tenant.id, limit: 1 })) rows.push(row);
  expect(rows).toMatchObject([
    { tenant: tenant.id, name: "Again", deleted: false, events: 0 },
    { tenant: tenant.id, name: null, deleted: true, events: 3 },
  ]);
  expect(await usageOf(unused)).toEqual([]);
  await expect(usageOf({ id: "never-existed" })).rejects.toMatchObject({ status: 404 });
});

test("a month is kept for 13 months, and so is a deleted tenant's id", async () => {
  const tenant = await product.newTenant();
  await tenant.publish();
  await product.admin.tenants.delete({ id: tenant.id });
  await maintain();
  async function age(months) {
    for (const table of ["monthly_usage", "usage_deleted_tenants"])
      await product.sql(`UPDATE ${table} SET month = month - interval '${months} months'`);
    await maintain();
  }

  await age(13);
  expect(await usageOf(tenant, usageMonths(Date.now())[13])).toMatchObject([{ events: 1 }]);
  await age(1);
  expect(await product.sql("SELECT FROM usage_deleted_tenants")).toEqual([]);
  expect(await product.sql("SELECT FROM monthly_usage WHERE events > 0")).toEqual([]);
  for (const month of ["2020-01", "2999-01", "2027-13"])
    await expect(usageOf(tenant, month)).rejects.toMatchObject({ status: 422, errors: [{ field: "month" }] });
});
