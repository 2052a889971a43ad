import { CloudEvent, Kafka } from "cloudevents";
import { expect, test } from "vitest";
import { useSharedProduct } from "@/tests/support";
import { eventsOf, newOutbox, newSource, seedRejected } from "./support";

const product = useSharedProduct();

/** An outbox has no headers and only one shape. A retry parses a stored message just as a worker parses a new one. */
async function setUp(map) {
  const [tenant, outbox] = await Promise.all([product.newTenant(), newOutbox()]);
  const source = await newSource(product, { ...outbox.settings, map: map?.(tenant) });
  async function publish(...messages) {
    for (const [body, attributes] of messages) await seedRejected(product, source.name, body, attributes);
    await product.admin.sources.retryAllRejected({ name: source.name });
    return { events: await eventsOf(product, tenant), rejected: await source.rejected() };
  }
  return { tenant, publish };
}

test("a message's own ordering key comes before the default, which is hashed if it is not a valid key", async () => {
  const { tenant, publish } = await setUp();
  const body = (fields) => JSON.stringify({ tenant: tenant.id, type: "a", data: 1, ...fields });
  const { events } = await publish(
    [body({ ordering_key: "own" }), { orderingKey: "default" }],
    [`\ufeff${body()}\n`, { orderingKey: "default" }],
    [body(), { orderingKey: "a\0b" }],
    [body(), { orderingKey: "" }],
  );
  expect(events.map(({ ordering_key }) => ordering_key)).toEqual([
    "own",
    "default",
    expect.stringMatching(/^[0-9a-f]{64}$/),
    null,
  ]);
});

test("CloudEvents are read in structured and binary mode, and their ids make duplicates", async () => {
  const { tenant, publish } = await setUp(({ id }) => ({ tenant: { value: id } }));
  const event = (id) =>
    new CloudEvent({ id, source: "/shop", type: "order.paid", partitionkey: "o1", data: { n: 1 } });
  const asMessage = ({ value, headers }) => [
    typeof value === "string" ? value : JSON.stringify(value),
    { headers },
  ];
  const { events, rejected } = await publish(
    ...[Kafka.structured(event("1")), Kafka.binary(event("2")), Kafka.binary(event("1"))].map(asMessage),
  );
  expect(rejected, tenant.id).toEqual([]);
  expect(events).toMatchObject(
    ["1", "2"].map((id) => ({
      type: "order.paid",
      data: '{"n":1}',
      source: "/shop",
      idempotency_key: `/shop ${id}`,
    })),
  );
});

test("a map takes fields from paths, headers and constants, and keeps the bytes of data", async () => {
  const { tenant, publish } = await setUp(() => ({
    tenant: { header: "X-Account" },
    type: { value: "order.changed" },
    data: { path: 'rows[0]["new.value"]' },
    ordering_key: { path: "order.id" },
  }));
  const headers = { "x-account": tenant.id };
  const { events, rejected } = await publish(
    ['{"order": {"id": 12345678901234567890}, "rows": [{"new.value": {"b": 1.0,  "a": 2}}]}', { headers }],
    ['{"rows": [{"new.value": null}]}', { headers, orderingKey: "default" }],
    ['{"rows": []}', { headers }],
    ['{"rows": [{"new.value": 1}]}'],
    ["plain text", { headers }],
  );
  expect(events).toMatchObject([
    { type: "order.changed", data: '{"b": 1.0,  "a": 2}', ordering_key: "12345678901234567890" },
    { data: "null", ordering_key: "default" },
  ]);
  expect(rejected).toMatchObject([
    {
      reason: "invalid_event",
      tenant: tenant.id,
      detail: expect.stringContaining('no value at rows[0]["new.value"]'),
    },
    { reason: "invalid_event", tenant: null, detail: expect.stringContaining("no header X-Account") },
    { reason: "invalid_json", tenant: tenant.id, headers },
  ]);
});

test("with a mapped type, data is the whole body", async () => {
  const { tenant, publish } = await setUp(() => ({ type: { path: "kind" } }));
  const body = `{"kind": "a", "tenant": "${tenant.id}", "timestamp": 5}`;
  expect((await publish([body])).events).toMatchObject([{ type: "a", data: body }]);
});

test("a body that is no event is rejected, with its tenant if that can be read", async () => {
  const { tenant, publish } = await setUp();
  const bytes = Buffer.from([0xff, 0, 1]);
  const bodies = [
    "",
    bytes,
    "\0",
    `{"tenant": "${tenant.id}", "type"`,
    "[]",
    "null",
    '{"type": "a", "data": 1}',
  ];
  const { rejected } = await publish(...bodies.map((body) => [body]));
  expect(rejected).toMatchObject([
    { reason: "invalid_json" },
    { reason: "invalid_json", body: bytes.toString("base64"), body_encoding: "base64" },
    { reason: "invalid_json", body: "\0" },
    { reason: "invalid_json", tenant: tenant.id },
    { reason: "invalid_event" },
    { reason: "invalid_event" },
    { reason: "invalid_event", detail: expect.stringContaining("names no tenant") },
  ]);
});
