import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useProduct } from "@/tests/support";
import { waitForTask, LONG_AGO } from "@/tests/support/history";
import { expectInvalid, newKey, refusal } from "./helpers";

const product = useProduct({ webs: 2 });

const EXAMPLE = '{"b":1, "id":820982911946154508,"p":1.10}';
const names = ({ data }) => data.map(({ name }) => name);
const ids = ({ data }) => data.map(({ id }) => id);

/** The event catalog is shared, so each test has its own type. The test publishes through the other web process. */
async function setUp(type) {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
  const { events } = product.clientFor(product.hookhaul.adminKey, product.hookhaul.webs[1].url);
  return {
    tenant,
    receiver,
    api: (await newKey(product, tenant.id)).api,
    publish: (fields) => events.publish({ tenant: tenant.id, type, data: {}, ...fields }),
    mark: (internal) => product.admin.eventTypes.put({ name: type, internal, example: { hidden: true } }),
  };
}

test("an event type is created, sent back unchanged, replaced and deleted, and its example keeps its bytes", async () => {
  const put = (body) => product.request("PUT", "/v1/event-types/invoice.paid", { body });
  const created = await put(`{"description": "Paid", "example": ${EXAMPLE}}`);
  expect(created.status).toBe(201);
  expect(await put(created.text)).toMatchObject({ status: 200, text: created.text });

  const { api } = await setUp();
  const entry = await api.eventTypes.get({ name: "invoice.paid" });
  expect(entry).toMatchObject({ description: "Paid", internal: false, example: { text: EXAMPLE } });
  expect((await api.eventTypes.list()).data).toContainEqual(entry);

  expect((await put({})).json).toMatchObject({ description: "", example: null });
  await product.admin.eventTypes.delete({ name: "invoice.paid" });
  expect((await refusal(api.eventTypes.get({ name: "invoice.paid" }))).status).toBe(404);
  const { data } = await product.admin.auditLog.list({ target_id: "invoice.paid" });
  expect(data.map(({ action }) => action)).toEqual(
    ["deleted", "updated", "created"].map((verb) => `event_type.${verb}`),
  );
});

test("a patch changes only the fields that it gives", async () => {
  const { put, update } = product.admin.eventTypes;
  const name = "invoice.sent";
  expect((await refusal(update({ name, validate: true }))).status).toBe(404);
  await put({ name, description: "Sent", example: new RawJson(EXAMPLE), deprecated: true });
  const kept = { description: "Sent", example: { text: EXAMPLE }, deprecated: true, validate: true };
  expect(await update({ name, validate: true })).toMatchObject(kept);
  expect(await update({ name, example: null })).toMatchObject({ ...kept, example: null });
  expect(await update({ name, description: null })).toMatchObject({ description: "", validate: true });
});

test("a type may hold / and :, in paths and before the * of a pattern", async () => {
  const name = "shop:orders/create";
  const { tenant, receiver, api, publish } = await setUp(name);
  const { eventTypes, broadcasts } = product.admin;
  await eventTypes.putVersion({ name, version: "1" });
  expect(await api.eventTypes.get({ name })).toMatchObject({ name, versions: ["1"] });
  expect((await product.request("GET", `/v1/event-types/${name}`)).json.detail).toContain("%2F");

  const { id } = await tenant.endpoint(receiver, { event_types: ["shop:orders/*"] });
  await tenant.endpoint(receiver, { event_types: ["shop:orders.*", "shop/*", "shop:orders"] });
  await api.eventTypes.pin({ id, name, version: "1" });
  expect((await broadcasts.create({ type: name, data: 1 })).total).toBe(1);
  await tenant.endpoint(receiver, { event_types: ["shop:*"] });
  const event = await publish();
  expect(event.matched_endpoints).toBe(2);
  expect((await receiver.received(1))[0].json.type).toBe(name);
  expect(ids(await api.subscriptions.preview({ event_type: "shop:*" }))).toContain(event.id);
  expect(ids(await api.events.list({ type: name }))).toContain(event.id);
});

test("rejects invalid event types", async () => {
  const { put } = product.admin.eventTypes;
  await expectInvalid(put({ name: "a.*" }), "name");
  await expectInvalid(put({ name: "a", schema: {} }), "schema");
  expect((await refusal(put({ name: "a", example: "x".repeat(64 * 1024) }))).status).toBe(413);
});

test("pages by name, also past the longest", async () => {
  const added = ["0.a", `0.b/:${"b".repeat(250)}`, "0.c"];
  for (const name of added.toReversed()) await product.admin.eventTypes.put({ name });
  const first = await product.admin.eventTypes.list({ limit: 2 });
  const second = await product.admin.eventTypes.list({ limit: 1, cursor: first.next_cursor });
  expect([...names(first), ...names(second)]).toEqual(added);
});

test("the next publish on any process obeys each change of internal", async () => {
  const { tenant, receiver, publish, mark } = await setUp("ledger.moved");
  await tenant.endpoint(receiver, { event_types: ["*", "ledger.moved"] });
  const matched = async (fields) => (await publish(fields)).matched_endpoints;
  expect(await matched()).toBe(1);
  await mark(true);
  expect([await matched(), await matched({ type: "ledger.moved.out" })]).toEqual([0, 1]);
  await mark(undefined);
  expect(await matched()).toBe(0);
  await mark(false);
  expect(await matched()).toBe(1);
  await mark(true);
  expect(await matched()).toBe(0);
  await product.admin.eventTypes.delete({ name: "ledger.moved" });
  expect(await matched()).toBe(1);
});

test("a tenant finds no internal event on any route, even once the type is public", async () => {
  const type = "risk.scored";
  const { tenant, receiver, api, publish, mark } = await setUp(type);
  const earlier = await publish({ tags: ["t"] });
  await mark(true);
  const { id: endpoint_id } = await tenant.endpoint(receiver);
  const during = await publish({ tags: ["t"], idempotency_key: "k", ordering_key: "o" });

  async function expectOnly(shown, hidden) {
    for (const filter of [{}, { type }, { tag: "t" }])
      expect(ids(await api.events.list(filter))).toEqual(shown);
    for (const filter of [{ idempotency_key: "k" }, { ordering_key: "o" }]) {
      expect(ids(await api.events.list(filter))).toEqual([]);
    }
    for (const id of hidden) {
      for (const verb of ["get", "payload", "routing", "erasePayload"]) {
        expect((await refusal(api.events[verb]({ id }))).status, verb).toBe(404);
      }
    }
    expect(ids(await api.subscriptions.preview({ event_type: "*" }))).toEqual(shown);
    const recent = await api.eventTypes.recent({ id: tenant.id });
    expect(recent.data.map(({ last_event_id }) => last_event_id)).toEqual(shown);
    const backfill = await api.replays.create({ endpoint_id, since: LONG_AGO, include: ["backfill"] });
    expect((await waitForTask(product, backfill)).queued).toBe(shown.length);
  }

  await expectOnly([], [earlier.id, during.id]);
  expect(names(await api.eventTypes.list())).not.toContain(type);
  expect((await refusal(api.eventTypes.get({ name: type }))).status).toBe(404);
  expect(names(await product.admin.eventTypes.list())).toContain(type);
  expect(ids(await product.admin.events.list({ tenant: tenant.id }))).toEqual([during.id, earlier.id]);
  expect((await product.admin.events.routing({ id: during.id })).data[0].reason).toBe("internal_type");

  await mark(false);
  await expectOnly([earlier.id], [during.id]);

  await mark(true);
  expect(ids(await api.events.list()), "what the backfill has sent stays in the log").toEqual([earlier.id]);
});

test("a broadcast of an internal type reaches no endpoint", async () => {
  const { tenant, receiver, mark } = await setUp("staff.notice");
  await tenant.endpoint(receiver, { event_types: ["staff.*"] });
  await mark(true);
  const broadcast = await product.admin.broadcasts.create({ type: "staff.notice", data: 1 });
  expect([broadcast.total, (await waitForTask(product, broadcast)).queued]).toEqual([0, 0]);
  expect(await tenant.deliveries()).toEqual([]);
});

test("a test event carries its type's example, unless it has data or the type is internal", async () => {
  const { tenant, receiver, api, mark } = await setUp("plan.changed");
  const { id } = await tenant.endpoint(receiver, { event_types: [] });
  await product.admin.eventTypes.put({ name: "plan.changed", example: new RawJson(EXAMPLE) });
  await api.endpoints.test({ id, type: "plan.changed" });
  await api.endpoints.test({ id, type: "plan.changed", data: null });
  await mark(true);
  await api.endpoints.test({ id, type: "plan.changed" });
  expect(receiver.requests.map(({ rawData }) => rawData)).toEqual([
    EXAMPLE,
    "null",
    '{"message":"This is a test."}',
  ]);
});
