import { expect, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { startReceiver, useProduct } from "@/tests/support";
import { waitForTask } from "@/tests/support/history";

const product = useProduct({ workers: 2 });
const broadcast = (event) => product.admin.broadcasts.create({ data: {}, ...event });
const eventsOf = async (tenant) => (await product.admin.events.list({ tenant: tenant.id })).data;

async function subscriber(receiver, event_types, fields) {
  const tenant = await product.newTenant();
  return { ...tenant, hook: await tenant.endpoint(receiver, { event_types, ...fields }) };
}

test("reaches each tenant that subscribes, byte for byte, and no other", async () => {
  const receiver = await startReceiver();
  const types = [["price.plan.changed"], ["price.*"], ["price.plan"], []];
  const tenants = await Promise.all(types.map((each) => subscriber(receiver, each)));
  await product.admin.subscriptions.create({
    id: tenants[3].hook.id,
    event_type: "price.*",
    filter: { "data.b": 2 },
  });

  const text = '{"b":1, "a":"x\\u0000y\\ud800","id":820982911946154508,"p":1.10}';
  const metadata = new RawJson('{"z":"\\u0000", "a":1.0}');
  const started = await broadcast({
    type: "price.plan.changed",
    data: new RawJson(text),
    metadata,
    tags: ["t"],
  });
  expect(await waitForTask(product, started)).toMatchObject({ total: 2, queued: 2 });

  const requests = await receiver.received(2);
  expect(requests.map(({ rawData }) => rawData)).toEqual([text, text]);
  expect(requests[0].body.toString()).toContain(metadata.text);
  expect(await Promise.all(tenants.map(eventsOf))).toMatchObject([
    [{ tags: ["t"] }],
    [{ tags: ["t"] }],
    [],
    [],
  ]);
  expect(await product.sql("SELECT FROM tasks WHERE params::text LIKE '%820982911946154508%'")).toEqual([]);
});

test("an idempotency key gives one broadcast, and a tenant's own use of the key does not block the broadcast", async () => {
  const receiver = await startReceiver();
  const tenants = await Promise.all([1, 2, 3].map(() => subscriber(receiver, ["terms.*"])));
  const event = { type: "terms.changed", idempotency_key: "terms-7" };
  await tenants[1].publish(event);
  await tenants[2].publish({ ...event, type: "something.else" });

  const duplicates = await Promise.all([1, 2, 3, 4].map(() => broadcast(event)));
  expect(new Set(duplicates.map(({ id }) => id)).size).toBe(1);
  expect(await waitForTask(product, duplicates[0])).toMatchObject({ queued: 3 });
  for (const tenant of tenants)
    expect(await tenant.settled()).toMatchObject([{ event_type: "terms.changed" }]);
  await expect(broadcast({ ...event, data: 1 })).rejects.toMatchObject({ code: "idempotency_conflict" });
});

test("broadcasts that share an ordering key reach every tenant in order, over several batches", async () => {
  const receiver = await startReceiver();
  const tenants = await Promise.all(
    Array.from({ length: 11 }, () => subscriber(receiver, ["big"], { paused: true })),
  );
  const large = await broadcast({ type: "big", ordering_key: "k", data: "x".repeat(1_048_000) });
  const small = await broadcast({ type: "big", ordering_key: "k" });
  for (const each of [large, small])
    expect(await waitForTask(product, each)).toMatchObject({ total: 11, queued: 11 });
  for (const tenant of tenants) {
    expect(await eventsOf(tenant)).toMatchObject([
      { sequence: 2, size_bytes: 2 },
      { sequence: 1, size_bytes: 1_048_002 },
    ]);
  }
});

test("rejects a tenant, and data past the limit", async () => {
  await expect(broadcast({ type: "a", tenant: "acme" })).rejects.toMatchObject({
    errors: [{ field: "tenant" }],
  });
  await expect(broadcast({ type: "a", data: "x".repeat(2 ** 20) })).rejects.toMatchObject({ status: 413 });
});
