import { expect, test } from "vitest";
import { terminalFor } from "@/tests/cli/support";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { LONG_AGO, ONE_ATTEMPT, tenantClient, waitForTask } from "@/tests/support/history";

const product = useSharedProduct();

async function setUp(count) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(() => 500)]);
  const endpoint = await tenant.endpoint(receiver, { config: ONE_ATTEMPT });
  await tenant.publishMany(count);
  const [deadLetters, client] = await Promise.all([tenant.settled(), tenantClient(product, tenant)]);
  const total = (rows, field) => rows.reduce((sum, row) => sum + row[field], 0);
  /** The number of dead letters in each place that reports them. */
  const expectOutstanding = async (expected) => {
    const queue = { status: "dead_lettered", replayed: false };
    const ids = deadLetters.map(({ id }) => id);
    const ofAllTenants = await product.admin.deliveries.list({ ...queue, limit: 250 });
    expect({
      queue: (await tenant.deliveries(queue)).length,
      ofAllTenants: ofAllTenants.data.filter(({ id }) => ids.includes(id)).length,
      causes: total((await client.deadLetters.causes()).data, "count"),
      exported: (await client.deadLetters.export()).data.length,
      replayed: (await client.replays.create({ since: LONG_AGO, dry_run: true })).total,
    }).toEqual({
      queue: expected,
      ofAllTenants: expected,
      causes: expected,
      exported: expected,
      replayed: expected,
    });
    await expect
      .poll(async () => total((await client.stats.endpoints()).data, "dead_letters"))
      .toBe(expected);
  };
  return { tenant, receiver, endpoint, client, deadLetters, expectOutstanding };
}

test("a dead letter leaves every count when it is dismissed, its event erased or its endpoint deleted", async () => {
  const { tenant, endpoint, client, deadLetters, expectOutstanding } = await setUp(3);
  const [dismissed, erased, orphaned] = deadLetters;
  await expectOutstanding(3);
  await client.deliveries.dismiss({ id: dismissed.id });
  await expectOutstanding(2);
  await client.events.erasePayload({ id: erased.event_id });
  await expectOutstanding(1);
  await client.endpoints.delete({ id: endpoint.id });
  await expectOutstanding(0);

  const ids = async (filter) =>
    (await tenant.deliveries({ status: "dead_lettered", ...filter })).map(({ id }) => id);
  expect(await ids()).toHaveLength(3);
  expect(await ids({ dismissed: true, replayed: false })).toEqual([dismissed.id]);
  expect(await ids({ event_id: dismissed.event_id, replayed: false })).toEqual([]);
  for (const { id } of [erased, orphaned]) await client.deliveries.dismiss({ id });
  expect(await ids({ dismissed: false })).toEqual([]);
  await expect(tenant.deliveries({ dismissed: true })).rejects.toThrow("Add status=dead_lettered");
});

test("a dismissal is audited once, and only a replay that names the dead letter sends it", async () => {
  const { tenant, receiver, client, deadLetters } = await setUp(3);
  const [first, second, third] = deadLetters.map(({ id }) => id);
  const printed = await terminalFor(product).json("dismiss", first, second);
  expect(printed).toMatchObject([first, second].map((id) => ({ id, dismissed_at: expect.any(String) })));
  expect(await client.deliveries.dismiss({ id: first })).toEqual(printed[0]);
  const { data: audited } = await client.auditLog.list({ action: "delivery.dismissed" });
  expect(audited.map(({ target_id }) => target_id)).toEqual([second, first]);

  receiver.answer = () => 200;
  const replayAll = async (filter) =>
    (await waitForTask(product, await client.replays.create({ since: LONG_AGO, ...filter }))).queued;
  expect(await replayAll({ cause: "http_500" })).toBe(1);
  expect(await replayAll({ delivery_ids: [first] })).toBe(1);
  const replay = await client.deliveries.replay({ id: second });
  expect((await tenant.settled()).filter(({ status }) => status === "delivered")).toHaveLength(3);

  await expect(client.deliveries.dismiss({ id: third })).rejects.toThrow("already been replayed");
  await expect(client.deliveries.dismiss({ id: replay.id })).rejects.toThrow("Only a dead letter");
});

test("a past delivery keeps the URL that it was sent to", async () => {
  const { receiver, endpoint, client, deadLetters } = await setUp(1);
  const [{ id, event_id }] = deadLetters;
  const { url } = await client.endpoints.get({ id: endpoint.id });
  await client.endpoints.update({ id: endpoint.id, url: new URL("/moved", receiver.url).href });

  expect((await client.deliveries.list()).data).toMatchObject([{ id, last_attempt_url: url }]);
  expect((await client.events.routing({ id: event_id })).data).toMatchObject([{ url }]);
  expect((await client.deadLetters.export()).data).toMatchObject([{ url }]);
});

test("the replay of a cancelled delivery keeps its schedule", async () => {
  const tenant = await product.newTenant();
  await tenant.endpoint(await startReceiver());
  const deliver_at = new Date(Date.now() + 3_600_000).toISOString();
  await tenant.publish({ deliver_at });
  const [{ id }] = await tenant.deliveries();
  await product.admin.deliveries.cancel({ id });

  expect(await product.admin.deliveries.get({ id })).toMatchObject({ deliver_at });
  expect(await product.admin.deliveries.replay({ id })).toMatchObject({
    waiting_for: "schedule",
    next_attempt_at: deliver_at,
  });
});
