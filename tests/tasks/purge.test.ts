import { expect, test } from "vitest";
import { gate, startReceiver, useProduct } from "@/tests/support";
import { waitForTask, LONG_AGO, ONE_ATTEMPT, seedHistory, tenantClient } from "@/tests/support/history";

const product = useProduct();

/** Every table's size, so that a table which the purge does not know of fails the test. Usage outlives its tenant. */
async function rowCounts() {
  await expect.poll(() => product.sql("SELECT FROM rollup_deltas")).toEqual([]);
  const tables = await product.sql(`
    SELECT relname FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition AND relname NOT IN ('leases', 'processes', 'monthly_usage', 'usage_deltas', 'usage_deleted_tenants')`);
  const counts = tables.map(({ relname }) => `(SELECT count(*)::int FROM ${relname}) AS ${relname}`);
  return (await product.sql(`SELECT ${counts}`))[0];
}

async function busyTenant(size) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(() => 410)]);
  await tenantClient(product, tenant);
  await tenant.endpoint(receiver, { config: ONE_ATTEMPT });
  await tenant.publish();
  await tenant.settled();
  const paused = await tenant.endpoint(receiver, { paused: true, event_types: [] });
  await seedHistory(product, paused, { count: size });
  await waitForTask(product, await product.admin.replays.create({ tenant: tenant.id, since: LONG_AGO }));
  await tenant.publishMany(10, (n) => ({ idempotency_key: `i${n}`, ordering_key: `o${n}` }));
  await expect.poll(() => tenant.deliveries({ status: "dead_lettered", replayed: false })).toHaveLength(11);
  return tenant;
}

test("a deleted tenant shows nowhere at once, and leaves no row once its last request has ended", async () => {
  const neighbour = await busyTenant(3);
  const before = await rowCounts();
  const tenant = await busyTenant(2500);
  const slow = gate();
  const receiver = await startReceiver(() => slow.opened.then(() => 200));
  await tenant.endpoint(receiver);
  const event = await tenant.publish();
  await receiver.received(1);
  const [delivery] = await tenant.deliveries({ event_id: event.id });
  const [replay] = (await product.admin.replays.list({ tenant: tenant.id })).data;

  await product.admin.tenants.delete({ id: tenant.id });
  await product.admin.tenants.put({ id: tenant.id, name: "The same id again" });

  const { events, deliveries, replays } = product.admin;
  for (const list of [
    events.list,
    deliveries.list,
    replays.list,
    () => deliveries.list({ status: "dead_lettered" }),
  ]) {
    expect(new Set((await list()).data.map((row) => row.tenant))).toEqual(new Set([neighbour.id]));
  }
  for (const [get, { id }] of [
    [events.get, event],
    [deliveries.get, delivery],
    [replays.get, replay],
  ]) {
    await expect(get({ id })).rejects.toMatchObject({ status: 404 });
  }
  await expect
    .poll(() => product.sql("SELECT FROM tasks WHERE kind = 'purge' AND cursor IS NOT NULL"))
    .toHaveLength(1);
  expect((await rowCounts()).events).toBe(before.events + 2512);

  slow.open();
  await expect.poll(() => product.sql("SELECT FROM tasks WHERE status = 'running'")).toEqual([]);
  // What is new: the tenant that took the id, the hash of that id, the purge itself, and two audit entries.
  expect(await rowCounts()).toEqual({
    ...before,
    tenants: before.tenants + 1,
    deleted_tenants: before.deleted_tenants + 1,
    tasks: before.tasks + 1,
    audit_entries: before.audit_entries + 2,
  });
});
