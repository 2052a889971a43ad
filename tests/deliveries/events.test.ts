import { expect, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { gate, startReceiver, useProduct } from "@/tests/support";
import { ONE_ATTEMPT, tenantClient } from "@/tests/support/history";

const product = useProduct();
const ids = ({ data }) => data.map(({ id }) => id);

test.each([
  '{"b":1, "a":2,"10":0,"id":820982911946154508,"p":1.10}',
  '"x\\u0000y"',
  '"\\ud800"',
  '"🎉 $& $1"',
  "[]",
  "0",
  "null",
])("%s reads and replays byte for byte", async (text) => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await tenant.endpoint(receiver);
  const metadata = '{"z":1.0, "a":"\\u0000"}';
  const { id } = await tenant.publish({ data: new RawJson(text), metadata: new RawJson(metadata) });

  const read = await product.request("GET", `/v1/events/${id}`);
  expect(read.text).toContain(`"metadata":${metadata},`);
  expect(read.text.endsWith(`"data":${text}}`)).toBe(true);
  expect(read.json.size_bytes).toBe(Buffer.byteLength(text));
  expect((await product.admin.events.payload({ id })).text).toBe(text);

  const [delivery] = await tenant.settled();
  await product.admin.deliveries.replay({ id: delivery.id });
  const [first, again] = await receiver.received(2);
  expect(again.rawData).toBe(text);
  expect(again.body).toEqual(first.body);
});

test("lists events without their data, by every filter", async () => {
  const [tenant, other] = await Promise.all([product.newTenant(), product.newTenant()]);
  const fields = { type: "invoice.paid", idempotency_key: "i", ordering_key: "o", tags: ["a", tenant.id] };
  const marked = await tenant.publish(fields);
  const foreign = await other.publish(fields);
  const plain = await tenant.publish();
  const { events } = await tenantClient(product, tenant);

  const all = await events.list();
  expect(ids(all)).toEqual([plain.id, marked.id]);
  expect(all.data[1]).toMatchObject({ ...fields, tenant: tenant.id, sequence: 1, size_bytes: 2 });
  expect(all.data[1]).not.toHaveProperty("data");
  for (const filter of [
    { type: "invoice.paid" },
    { idempotency_key: "i" },
    { ordering_key: "o" },
    { tag: "a" },
  ]) {
    expect(ids(await events.list(filter))).toEqual([marked.id]);
  }
  expect(ids(await events.list({ tag: "a", type: "order.created" }))).toEqual([]);
  expect(ids(await events.list({ since: plain.created_at }))).toEqual([plain.id]);
  expect(ids(await events.list({ until: plain.created_at }))).toEqual([marked.id]);
  expect(ids(await product.admin.events.list({ tag: tenant.id }))).toEqual([foreign.id, marked.id]);

  const first = await events.list({ limit: 1 });
  const second = await events.list({ limit: 1, cursor: first.next_cursor });
  expect([ids(first), ids(second), second.next_cursor]).toEqual([[plain.id], [marked.id], null]);
  for (const method of [events.get, events.payload, events.routing, events.erasePayload]) {
    await expect(method({ id: foreign.id })).rejects.toMatchObject({ status: 404 });
  }
});

test("erasing a payload cancels what is pending, and leaves no copy in the responses", async () => {
  const tenant = await product.newTenant();
  const echo = await startReceiver(({ body }) => ({ status: 500, body }));
  await tenant.endpoint(echo, { config: ONE_ATTEMPT });
  await tenant.endpoint(echo, { paused: true });
  const { id } = await tenant.publish({ data: { card: "4242" }, metadata: { name: "Ada" } });
  await expect.poll(() => tenant.deliveries({ status: "dead_lettered" })).toHaveLength(1);
  const [dead] = await tenant.deliveries({ status: "dead_lettered" });
  const copies = () => product.sql("SELECT FROM attempts WHERE position('4242' IN response_body) > 0");
  expect(await copies()).toHaveLength(1);

  await product.admin.events.erasePayload({ id });
  await product.admin.events.erasePayload({ id });

  expect(await copies()).toEqual([]);
  expect(await product.admin.events.get({ id })).toMatchObject({
    data: null,
    metadata: null,
    payload_erased: true,
  });
  expect(await tenant.deliveries({ status: "cancelled" })).toMatchObject([
    { failure_reason: "payload_erased" },
  ]);
  const erased = expect.stringContaining("erased");
  await expect(product.admin.events.payload({ id })).rejects.toMatchObject({ status: 404, message: erased });
  await expect(product.admin.deliveries.replay({ id: dead.id })).rejects.toMatchObject({
    status: 409,
    message: erased,
  });
  const { data: log } = await product.admin.auditLog.list({ tenant: tenant.id });
  expect(log.filter(({ action }) => action === "event.erased")).toMatchObject([{ target_id: id }]);
});

test("routing says why each endpoint did or did not get an event", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const create = (event_types) => tenant.endpoint(receiver, { event_types, paused: true });
  const subscribe = ({ id }, filter) =>
    product.admin.subscriptions.create({ id, event_type: "order.*", filter });
  const [matched, otherType, filtered, late] = await Promise.all([["*"], ["user.*"], [], []].map(create));
  await subscribe(filtered, { "data.amount": { gte: 1000 } });
  const { id } = await tenant.publish({ data: { amount: 5 } });
  await subscribe(late);
  const created = await create(["*"]);

  const routing = async () =>
    Object.fromEntries(
      (await product.admin.events.routing({ id })).data.map((row) => [row.endpoint_id, row]),
    );
  expect(await routing()).toMatchObject({
    [matched.id]: { matched: true, reason: null, delivery: { event_id: id, waiting_for: "paused" } },
    [otherType.id]: { matched: false, reason: "not_subscribed", delivery: null },
    [filtered.id]: { reason: "filtered_out" },
    [late.id]: { reason: "subscribed_later", detail: expect.stringContaining("backfill") },
    [created.id]: { reason: "created_later" },
  });
  await product.admin.events.erasePayload({ id });
  expect((await routing())[filtered.id].reason).toBe("payload_erased");
});

test("the response to a request that was in flight at an erasure is never shown, and maintenance removes it", async () => {
  const slow = gate();
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  receiver.answer = ({ body }) => slow.opened.then(() => ({ status: 500, body }));
  await tenant.endpoint(receiver);
  const { id } = await tenant.publish({ data: "in flight" });
  await receiver.received(1);
  await product.admin.events.erasePayload({ id });
  slow.open();

  const copies = () => product.sql("SELECT FROM attempts WHERE position('in flight' IN response_body) > 0");
  await expect.poll(copies).toHaveLength(1);
  const [delivery] = await tenant.deliveries();
  expect(await product.admin.deliveries.get({ id: delivery.id })).toMatchObject({
    status: "cancelled",
    attempts: [{ http_status: 500, response_body: null }],
  });
  await product.sql("UPDATE erasures SET erased_at = erased_at - interval '5 minutes'");
  await product.hookhaul.startWorker();
  await expect.poll(() => product.sql("SELECT FROM erasures")).toEqual([]);
  expect(await copies()).toEqual([]);
});
