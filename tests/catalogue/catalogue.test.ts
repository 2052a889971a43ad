import { readFileSync } from "node:fs";
import { CloudEvent, HTTP } from "cloudevents";
import { describe, expect, test } from "vitest";
import { SchemaThread } from "@/lib/engine/schemas/thread";
import { RawJson } from "@/sdk";
import { expectInvalid, newKey, refusal, times } from "@/tests/api/helpers";
import { startReceiver, useProduct } from "@/tests/support";
import { LONG_AGO } from "@/tests/support/history";

const product = useProduct({ webs: 2 });

const AMOUNT = { type: "object", required: ["amount"], properties: { amount: { type: "integer" } } };
const TOTAL = { type: "object", required: ["total"], properties: { total: { type: "string" } } };
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const LONG_ENUM = { items: { enum: Array.from({ length: 20_000 }, (_, n) => [n]) } };
const lastOptions = (count) => Array(count).fill([19_999]);

/** A type of the test's own. It publishes through the other web process. */
async function setUp(schemas = {}, fields = {}) {
  const [tenant, name] = [await product.newTenant(), `t${crypto.randomUUID()}`];
  const { eventTypes } = product.admin;
  const { events } = product.clientFor(product.hookhaul.adminKey, product.hookhaul.webs[1].url);
  const put = (version, schema, more) => eventTypes.putVersion({ name, version, schema, ...more });
  await eventTypes.put({ name, ...fields });
  for (const [version, schema] of Object.entries(schemas)) await put(version, schema);
  const publish = (data, more) => events.publish({ tenant: tenant.id, type: name, data, ...more });
  return { tenant, name, put, publish, eventTypes };
}

describe("versions", () => {
  test("keep their bytes, warn of a break, and are saved only without dry_run", async () => {
    const { tenant, name, put, eventTypes } = await setUp();
    const [schema, example] = [JSON.stringify(AMOUNT, null, 1), '{"amount": 820982911946154508}'];
    const first = await put("b", new RawJson(schema), { example: new RawJson(example), deprecated: true });
    expect(first).toMatchObject({ schema: { text: schema }, example: { text: example }, warnings: [] });
    expect(await eventTypes.putVersion(first)).toEqual(first);

    const { warnings } = await put("a", TOTAL, { example: { total: 1 }, dry_run: true });
    expect(warnings).toEqual([
      { kind: "example_misfit", field: "example.total", message: "It must be string." },
      {
        kind: "breaks_receivers",
        field: "data.amount",
        message: "It was required in version b, and is now not in the schema.",
      },
    ]);
    const { api } = await newKey(product, tenant.id, ["read"]);
    expect((await api.eventTypes.get({ name })).versions).toEqual(["b"]);
    await put("a", TOTAL);
    expect((await api.eventTypes.versions({ name })).data).toMatchObject([
      { version: "a", deprecated: false },
      { version: "b", deprecated: true },
    ]);
    await eventTypes.put({ name, internal: true });
    expect((await refusal(api.eventTypes.versions({ name }))).status).toBe(404);
  });

  test("refuse a schema that cannot be used, and fetch nothing", async () => {
    const [{ put }, receiver] = [await setUp(), await startReceiver()];
    await expectInvalid(put("1", { $ref: receiver.url }), "schema", /none is ever fetched/);
    await expectInvalid(put("1", { $schema: receiver.url }), "schema.$schema", /2020-12/);
    await expectInvalid(put("1", { properties: { a: { type: "text" } } }), "schema.properties.a.type");
    await expectInvalid(put("1", { pattern: "(a)\\1" }), "schema", /RE2/);
    await expectInvalid(put("1", { $ref: "#" }), "schema", /back to itself/);
    await expectInvalid(put("1", "{}"), "schema", /object/);
    expect(receiver.requests).toEqual([]);
    await put("1", { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] });
  });

  test("a pin decides routing, backfills and test events, until its version is removed", async () => {
    const { tenant, name, put, publish, eventTypes } = await setUp();
    await put("1", AMOUNT, { example: { amount: 1 } });
    await put("2", TOTAL, { example: { total: "2" } });
    const receiver = await startReceiver();
    const { id } = await tenant.endpoint(receiver);
    const sample = async (fields) => {
      await product.admin.endpoints.test({ id, type: name, ...fields });
      const { version, data } = receiver.requests.findLast(({ json }) => json.test).json;
      return [version, data];
    };
    const matched = async (version, type = name) => (await publish({}, { version, type })).matched_endpoints;
    expect(await sample()).toEqual(["2", { total: "2" }]);
    expect(await matched("2")).toBe(1);

    await expectInvalid(eventTypes.pin({ id, name, version: "3" }), "version", /"2", "1"/);
    await eventTypes.pin({ id, name, version: "1" });
    expect((await eventTypes.pins({ id })).data).toEqual([{ name, version: "1" }]);
    expect([await matched("1"), await matched("2"), await matched(), await matched("2", "other")]).toEqual([
      1, 0, 1, 1,
    ]);
    expect(await sample()).toEqual(["1", { amount: 1 }]);
    expect(await sample({ version: "2" })).toEqual(["2", { total: "2" }]);
    const missed = await publish({}, { version: "2" });
    expect((await product.admin.events.routing({ id: missed.id })).data).toMatchObject([
      { reason: "other_version" },
    ]);
    const backfill = {
      tenant: tenant.id,
      endpoint_id: id,
      since: LONG_AGO,
      include: ["backfill"],
      dry_run: true,
    };
    expect(await product.admin.replays.create(backfill)).toEqual({ total: 0 });

    await eventTypes.deleteVersion({ name, version: "1" });
    expect(await matched("2")).toBe(1);
    expect(await product.admin.replays.create(backfill)).toEqual({ total: 2 });
  });
});

describe("validation", () => {
  test("the next publish on any process obeys each change", async () => {
    const { name, put, publish, eventTypes } = await setUp({ 1: AMOUNT });
    await publish({});
    await eventTypes.put({ name, validate: true });
    await expectInvalid(publish({}), "data.amount", /requires/);
    await expectInvalid(publish({ amount: 1 }, { version: "2" }), "version", /"1"/);
    await put("2", TOTAL);
    await publish({ total: "1" }, { version: "2" });
    await publish({ amount: 1 });
    await expectInvalid(publish({ amount: 1 }, { version: "2" }), "data.total");
    await put("1", { ...AMOUNT, additionalProperties: false, $async: true });
    await expectInvalid(publish({ amount: 1, more: 1 }, { version: "1" }), "data.more", /no such field/);
    await eventTypes.put({ name, validate: false });
    await publish({});
  });

  test("a batch is refused whole, with the path, and so is a broadcast", async () => {
    const lines = { properties: { "a/b": { items: { pattern: "^\\d+$" } }, code: { pattern: "^[a-z]+$" } } };
    const { tenant, name } = await setUp({ 1: lines }, { validate: true });
    const events = [{}, { type: name, data: { code: "x" } }, { type: name, data: { "a/b": ["1", "x"] } }];
    await expectInvalid(
      tenant.publishMany(3, (n) => events[n]),
      "events.2.data.a/b.1",
      /pattern/,
    );
    expect((await product.admin.events.list({ tenant: tenant.id })).data).toEqual([]);
    await expectInvalid(product.admin.broadcasts.create({ type: name, data: { code: "1" } }), "data.code");
  });

  test("a pattern that would backtrack for years is answered", async () => {
    const { publish } = await setUp({ 1: { pattern: "^(a+)+$" } }, { validate: true });
    await expectInvalid(publish(`${"a".repeat(50_000)}!`), "data", /must match pattern/);
  });

  test.each([
    ["allOf", "x"],
    ["anyOf", ""],
  ])("an exponential %s is refused by its steps, and a shallow one is checked", async (keyword, data) => {
    const nested = (depth) => {
      const level = (_, n) => ({ [keyword]: [0, 1].map(() => ({ $ref: `#/$defs/${n + 1}` })) });
      const $defs = { ...Array.from({ length: depth }, level), [depth]: { minLength: 1 } };
      return { if: { type: "string" }, then: { $ref: "#/$defs/0" }, $defs };
    };
    const { publish } = await setUp({ deep: nested(40), shallow: nested(10) }, { validate: true });
    await expectInvalid(publish(data, { version: "deep" }), "data", /follows a \$ref over 10,\d00 times/);
    await publish("x", { version: "shallow" });
    const { errors } = await refusal(publish("", { version: "shallow" }));
    expect([errors.length, errors[0].message]).toEqual([20, "It must NOT have fewer than 1 characters."]);
  });

  test("a deep tree of tagged alternatives is checked, and a version that runs out of steps refuses nothing", async () => {
    const branch = (op) => ({ properties: { op: { const: op }, of: { $ref: "#" } } });
    const tagged = { oneOf: ["and", "or", "not", "any"].map(branch) };
    const untagged = { allOf: [0, 1].map(() => ({ properties: { of: { $ref: "#" } } })) };
    const { publish } = await setUp({ tagged, untagged }, { validate: true });
    const tree = (op) => Array.from({ length: 30 }).reduce((of) => ({ op: "and", of }), { op });
    await publish(tree("or"), { version: "tagged" });
    await publish(tree("or"));
    expect((await refusal(publish(tree("xor"), { version: "tagged" }))).status).toBe(422);
  });

  test("uniqueItems tells values apart as JSON Schema does, in an array of any length", async () => {
    const schema = { properties: { a: { uniqueItems: true }, b: { uniqueItems: false } } };
    const { publish } = await setUp({ 1: schema }, { validate: true });
    const different =
      '1, "1", [1], ["1"], "[1]", null, "null", 1e999, {}, [], [[]], {"1": 1}, [1, 2], [2, 1]';
    await publish(new RawJson(`{"a": [${different}], "b": [1, 1]}`));
    await publish({ a: Array.from({ length: 50_000 }, (_, n) => [n]) });
    for (const twins of ["0, -0.0", '{"x": [1], "y": 2}, {"y": 2, "x": [1.0]}']) {
      await expectInvalid(publish(new RawJson(`{"a": [true, ${twins}]}`)), "data.a", /1 and 2 are equal/);
    }
  });

  test.each([
    [{ prefixItems: [{ type: "string" }], contains: { const: "a" } }, ["a"], [], "data"],
    [{ prefixItems: [true, true, { type: "string" }], uniqueItems: true }, [1, 2], [1, 1], "data"],
    [{ $schema: DRAFT_7, items: [{ type: "string" }], contains: { const: "a" } }, ["a"], [], "data"],
    [{ items: { contains: { const: 1 } } }, [[1], [1]], [[1], []], "data.1"],
    [{ contains: { const: 1 }, minContains: 0, maxContains: 1 }, [], [1, 1], "data"],
    [
      { if: { required: ["a"] }, then: { properties: { a: true } }, patternProperties: { b: { const: 1 } } },
      { b: 1 },
      { b: 2 },
      "data.b",
    ],
  ])("%j takes %j and refuses %j", async (schema, valid, invalid, field) => {
    const { publish } = await setUp({ 1: schema }, { validate: true });
    await publish(valid);
    await expectInvalid(publish(invalid), field);
  });

  test("a long event that is wrong throughout gets its path, and may still fit an older version", async () => {
    const listOf = (type) => ({ items: { $ref: "#/$defs/item" }, $defs: { item: { type } } });
    const { publish } = await setUp({ 1: listOf("integer"), 2: listOf("string") }, { validate: true });
    const data = Array(200_000).fill(1);
    await publish(data);
    await expectInvalid(publish(data, { version: "2" }), "data.0", /must be string/);
  });

  test("a schema that is too slow to compile holds up a thread once, however many publish by it", async () => {
    const thread = new SchemaThread({ limitMs: 1000, compileMs: 100, debtFactor: 1000, creditMs: 1000 });
    const properties = { ...Array(5000).fill({ type: "string" }) };
    const input = [
      { field: "data", data: "{}", schemas: [{ hash: "a", text: JSON.stringify({ properties }) }] },
    ];
    const go = async (owner) => (await thread.run({ owner, task: "check", input, size: 1 })).is;
    // Only one whose check has taken the thread's time is in debt.
    expect([await go("first"), await go("first")]).toEqual(["too_costly", "turned_away"]);
    expect([await go("second"), await go("second")]).toEqual(["too_costly", "too_costly"]);
  });

  test("a quadratic schema fails its own publishes, while another tenant's are checked and stored", async () => {
    const [hostile, other] = [
      await setUp({ 1: LONG_ENUM }, { validate: true }),
      await setUp({ 1: AMOUNT }, { validate: true }),
    ];
    await other.publish({ amount: 0 });
    await hostile.publish(1);

    let ended = false;
    const refused = times(5, () => refusal(hostile.publish(lastOptions(100_000)))).finally(
      () => (ended = true),
    );
    let meanwhile = 0;
    while (!ended && meanwhile < 10) await other.publish({ amount: ++meanwhile });
    expect(meanwhile).toBe(10);
    expect((await refused).map(({ status }) => status).sort()).toEqual([422, 429, 429, 429, 429]);
  });

  test("those who stay in debt share the time that one of them would get", async () => {
    const rules = { limitMs: 10, compileMs: 30_000, debtFactor: 1000, creditMs: 280_000, isShared: true };
    const thread = new SchemaThread(rules);
    const data = JSON.stringify(lastOptions(10_000));
    const input = [{ field: "data", data, schemas: [{ hash: "a", text: JSON.stringify(LONG_ENUM) }] }];
    const go = async (owner) => (await thread.run({ owner, task: "check", input, size: 1 })).is;
    await times(30, (n) => go(`crowd ${n}`));
    // Alone it would get 28 goes of 10 ms. In the crowd, the first past half its credit uses up the rest.
    let goes = 0;
    while ((await go("last")) === "too_costly") goes++;
    expect(goes).toBeGreaterThan(1);
    expect(goes).toBeLessThanOrEqual(17);
  });
});

describe("importing OpenAPI", () => {
  const yaml = readFileSync(new URL("openapi.yaml", import.meta.url), "utf8");
  const upload = (body, query = "") =>
    product.request("POST", `/v1/event-types/import${query}`, {
      body,
      headers: { "content-type": "application/yaml" },
    });
  const outcomes = ({ json }) => json.data.map(({ outcome }) => outcome);

  test("makes types whose schemas stand alone, however the file was saved", async () => {
    const { eventTypes } = product.admin;
    expect(outcomes(await upload(yaml, "?dry_run=true"))).toEqual(["created", "created"]);
    expect((await upload(yaml)).json.data).toEqual(
      ["shop.ordered", "shop.closed"].map((name) => ({
        name,
        version: "1.10",
        outcome: "created",
        warnings: [],
      })),
    );
    expect(outcomes(await upload(`\ufeff${yaml.replaceAll("\n", "\r\n")}`))).toEqual([
      "unchanged",
      "unchanged",
    ]);
    expect(
      (await eventTypes.import({ document: `\ufeff${yaml.replaceAll("\n", "\r")}` })).data[0].outcome,
    ).toBe("unchanged");

    expect(await eventTypes.get({ name: "shop.closed" })).toMatchObject({
      deprecated: true,
      description: "The shop has closed.\nFor good.",
    });
    const [{ schema, example }] = (await eventTypes.versions({ name: "shop.ordered" })).data;
    expect(example.text).toBe('{"id":820982911946154508,"total":{"amount":1.10},"placed":"2026-07-01"}');
    expect(Object.keys(JSON.parse(schema.text).$defs)).toEqual(["Money", "Order"]);

    await eventTypes.put({ name: "shop.ordered", validate: true });
    const tenant = await product.newTenant();
    const order = { id: 1, total: { amount: 19.99 }, parent: null };
    await tenant.publish({ type: "shop.ordered", data: order });
    await expectInvalid(
      tenant.publish({ type: "shop.ordered", data: { ...order, count: 1.5 } }),
      "data.count",
    );
  });

  test("one fault stops all of it, and is named", async () => {
    const { eventTypes } = product.admin;
    const withBody = (schema) => ({ post: { requestBody: { content: { "application/json": { schema } } } } });
    const importing = (bad) =>
      eventTypes.import({ version: "1", document: { webhooks: { fine: { post: {} }, ...bad } } });
    await expectInvalid(importing({ "New pet": { post: {} } }), "document.webhooks.New pet", /letters/);
    await expectInvalid(
      importing({ a: withBody({ $ref: "other.yaml#/A" }) }),
      "document.webhooks.a",
      /ever fetched/,
    );
    await expectInvalid(importing({ a: withBody({ type: 1 }) }), "document.webhooks.a.schema.type");
    await expectInvalid(eventTypes.import({ document: "a: 1\n b: [" }), "document", /line 1/);
    await expectInvalid(eventTypes.import({ document: { paths: {} } }), "document", /webhooks/);
    const loop =
      "webhooks: {a: {post: {requestBody: {content: {application/json: {schema: &s {not: *s}}}}}}}";
    await expectInvalid(eventTypes.import({ document: loop, version: "1" }), "document", /without end/);
    expect((await refusal(eventTypes.get({ name: "fine" }))).status).toBe(404);
  });
});

describe("CloudEvents", () => {
  const send = ({ headers, body }, path = "/v1/events") => product.request("POST", path, { headers, body });
  const eventOf = (fields) => new CloudEvent({ type: "order.created", source: "/shop", ...fields });

  test.each(["structured", "binary"])("a %s one is published once, with its attributes", async (mode) => {
    const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
    await tenant.endpoint(receiver);
    const extensions = {
      tenant: tenant.id,
      partitionkey: "o_1",
      eventversion: "2",
      subject: "o_1",
      region: "eu",
    };
    const event = eventOf({ id: "1", data: "DATA", ...extensions });
    const data = '{"b":1, "id":820982911946154508,"p":1.10}';
    const { headers, body } = HTTP[mode](event);
    const message = { headers, body: body.replace(/"?DATA"?/, data) };

    const { status, json } = await send(message);
    expect(status).toBe(202);
    expect((await send(message)).json).toMatchObject({ id: json.id, status: "duplicate" });
    const [request] = await receiver.received(1);
    expect(request.rawData).toBe(data);
    expect(request.json).toMatchObject({
      type: event.type,
      source: "/shop",
      timestamp: event.time,
      version: "2",
      ordering_key: "o_1",
    });
    expect(request.json.metadata).toEqual({ subject: "o_1", region: "eu" });
    expect((await send(HTTP[mode](event.cloneWith({ source: "/other", data: {} })))).json.status).toBe(
      "accepted",
    );

    const dataOf = async (fields) => {
      const { json } = await send(HTTP[mode](eventOf(fields)), `/v1/events?tenant=${tenant.id}`);
      return json.id ? (await product.admin.events.payload({ id: json.id })).text : json.detail;
    };
    expect(await dataOf({ data: { a: "é" } })).toBe('{"a":"é"}');
    expect(await dataOf({ data: "hello", datacontenttype: "text/plain" })).toBe('"hello"');
    expect(await dataOf({ data: Buffer.from(data), datacontenttype: "application/json" })).toBe(data);
    expect(await dataOf({})).toBe("null");
    expect(await dataOf({ data: Buffer.from([0xff]), datacontenttype: "image/png" })).toMatch(/UTF-8/);
    expect(await dataOf({ tenant: "other" })).toMatch(/different tenants/);
    expect(await dataOf({ type: "a b" })).toMatch(/^type: Use letters/);
  });

  test("a batch is all or nothing", async () => {
    const { id } = await product.newTenant();
    const headers = { "content-type": "application/cloudevents-batch+json" };
    const batch = (...events) =>
      send({ headers, body: JSON.stringify(events) }, `/v1/events/batch?tenant=${id}`);
    const old = { ...eventOf().toJSON(), specversion: "0.3" };
    expect((await batch(eventOf(), old)).json.errors).toMatchObject([{ field: "events.1.specversion" }]);
    expect((await batch(eventOf(), eventOf())).status).toBe(202);
    expect((await product.admin.events.list({ tenant: id })).data).toHaveLength(2);
  });
});
