import { readFileSync } from "node:fs";
import { CloudEvent, HTTP } from "cloudevents";
import { describe, expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { expectInvalid, newKey, refusal } from "@/tests/api/helpers";
import { startReceiver, useProduct } from "@/tests/support";
import { LONG_AGO } from "@/tests/support/history";
import { AMOUNT, newType, TOTAL } from "./support";

const product = useProduct({ webs: 2 });
const setUp = (schemas, fields) => newType(product, schemas, fields);

describe("versions", () => {
  test("keep their bytes, warn of a break, and are saved only without dry_run", async () => {
    const { tenant, name, put, eventTypes } = await setUp();
    const [schema, example] = [JSON.stringify(AMOUNT, null, 1), '{"amount": 820982911946154508}'];
    const first = await put("b", new RawJson(schema), { example: new RawJson(example), deprecated: true });
    expect(first).toMatchObject({ schema: { text: schema }, example: { text: example }, warnings: [] });
    expect(await eventTypes.putVersion(first)).toEqual(first);

    const { warnings } = await put("a", TOTAL, { example: { total: 1 }, dry_run: true });
    expect(warnings).toEqual([
      { kind: "example_misfit", field: "example.total", message: "The value must be string." },
      {
        kind: "breaks_receivers",
        field: "data.amount",
        message: "The field was required in version b, and is now not in the schema.",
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

  test("reject a schema that cannot be used, and fetch nothing", async () => {
    const [{ put }, receiver] = [await setUp(), await startReceiver()];
    await expectInvalid(put("1", { $ref: receiver.url }), "schema", /never fetched/);
    await expectInvalid(put("1", { $schema: receiver.url }), "schema.$schema", /2020-12/);
    await expectInvalid(put("1", { properties: { a: { type: "text" } } }), "schema.properties.a.type");
    await expectInvalid(put("1", { $ref: "#" }), "schema", /back to itself/);
    await expectInvalid(put("1", "{}"), "schema", /object/);
    expect(receiver.requests).toEqual([]);
    await put("1", { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] });
  });

  test("a schema that cannot be enforced is stored with a warning, but never while validate is on", async () => {
    const { name, put, publish, eventTypes } = await setUp({ 1: AMOUNT });
    const lookahead = { pattern: "^(?!x)\\d+$" };
    expect((await put("2", lookahead)).warnings[0]).toMatchObject({ kind: "not_enforceable" });
    expect(JSON.parse((await eventTypes.versions({ name })).data[0].schema.text)).toEqual(lookahead);
    await expectInvalid(eventTypes.update({ name, validate: true }), "validate", /version 2 .* RE2/);
    await publish("x", { version: "2" });

    await put("2", TOTAL);
    await eventTypes.update({ name, validate: true });
    await expectInvalid(put("3", lookahead), "schema", /version 3 .* RE2/);
    expect(await eventTypes.get({ name })).toMatchObject({ validate: true, versions: ["2", "1"] });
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

describe("importing OpenAPI", () => {
  const yaml = readFileSync(new URL("openapi.yaml", import.meta.url), "utf8");
  const upload = (body, query = "") =>
    product.request("POST", `/v1/event-types/import${query}`, {
      body,
      headers: { "content-type": "application/yaml" },
    });
  const withBody = (schema) => ({ post: { requestBody: { content: { "application/json": { schema } } } } });
  const outcomes = ({ json }) => json.data.map(({ outcome }) => outcome);

  test("makes types with self-contained schemas, however the file was saved", async () => {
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

  test("names each type as it is sent", async () => {
    const typed = (type) => ({ properties: { type } });
    const schemas = { Name: { const: "job.failed" }, Failed: typed({ $ref: "#/components/schemas/Name" }) };
    const webhooks = {
      "/PAID": { post: {} },
      "orders/create": { post: {} },
      job_done: withBody(typed({ enum: ["job.done"] })),
      onFailure: withBody({ allOf: [{ $ref: "#/components/schemas/Failed" }] }),
      "Job started": withBody({ properties: { event: { const: "started" } } }),
      card_added: withBody(typed({ const: "card" })),
      either: withBody(typed({ enum: ["job.paused", "job.resumed"] })),
      thin: withBody(typed({ const: "job.moved" })),
      full: withBody(typed({ const: "job.moved" })),
    };
    const document = { webhooks, components: { schemas } };
    const { data } = await product.admin.eventTypes.import({ version: "1", document });
    expect(data.map(({ name }) => name).join(" ")).toBe(
      "PAID orders/create job.done job.failed started card_added either thin full",
    );
  });

  test("takes a schema that cannot be enforced, and the exclusive limits of OpenAPI 3.0", async () => {
    const { eventTypes } = product.admin;
    const webhooks = {
      priced: withBody({ pattern: "^(?!x)\\d+$" }),
      counted: withBody({ minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false }),
    };
    expect((await eventTypes.import({ version: "1", document: { webhooks } })).data).toMatchObject([
      {
        outcome: "created",
        warnings: [{ kind: "not_enforceable", message: expect.stringContaining("RE2") }],
      },
      { outcome: "created", warnings: [] },
    ]);
    const [{ schema }] = (await eventTypes.versions({ name: "counted" })).data;
    expect(JSON.parse(schema.text)).toEqual({ exclusiveMinimum: 0, maximum: 9 });
  });

  test("one error stops the whole import, and is named", async () => {
    const { eventTypes } = product.admin;
    const importing = (bad) =>
      eventTypes.import({ version: "1", document: { webhooks: { fine: { post: {} }, ...bad } } });
    await expectInvalid(importing({ "New pet": { post: {} } }), "document.webhooks.New pet", /letters/);
    await expectInvalid(
      importing({ a: withBody({ $ref: "other.yaml#/A" }) }),
      "document.webhooks.a",
      /never fetched/,
    );
    await expectInvalid(
      importing({ "/fine": { post: {} } }),
      "document.webhooks./fine",
      /also the type fine/,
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
    expect(await batch()).toMatchObject({ status: 202, json: { data: [] } });
    expect((await product.admin.events.list({ tenant: id })).data).toHaveLength(2);
  });

  test("a batch's errors name every invalid event", async () => {
    const { tenant, name } = await setUp({ 1: AMOUNT }, { validate: true });
    const errorsOf = async (...overrides) => {
      const events = overrides.map((fields) => fields && { ...eventOf().toJSON(), ...fields });
      const headers = { "content-type": "application/cloudevents-batch+json" };
      const { status, json } = await send({ headers, body: events }, `/v1/events/batch?tenant=${tenant.id}`);
      return [status, ...json.errors.map(({ field }) => field)];
    };
    const notJson = { data_base64: btoa("{") };
    expect(
      await errorsOf(
        { specversion: "0.3" },
        {},
        { id: "", time: "now" },
        null,
        notJson,
        { tenant: "other" },
        { type: name, data: {} },
      ),
    ).toEqual([
      422,
      ...["0.specversion", "2.id", "2.time", "3", "4.data_base64", "5.tenant", "6.data.amount"].map(
        (path) => `events.${path}`,
      ),
    ]);
    expect(await errorsOf(notJson, {}, notJson)).toEqual([
      400,
      "events.0.data_base64",
      "events.2.data_base64",
    ]);
    expect((await product.admin.events.list({ tenant: tenant.id })).data).toEqual([]);
  });

  test("a header is unquoted, then percent-decoded once", async () => {
    const { id: tenant } = await product.newTenant();
    const subjectOf = async (written) => {
      const { headers } = HTTP.binary(eventOf({ tenant }));
      const { json } = await send({ headers: { ...headers, "ce-subject": written }, body: "{}" });
      if (!json.id) return json.detail;
      return JSON.parse((await product.admin.events.metadata({ id: json.id })).text).subject;
    };
    expect(await subjectOf('"a b"')).toBe("a b");
    expect(await subjectOf('"a \\"b\\" \\\\ %e2%82%AC%2520"')).toBe('a "b" \\ €%20');
    expect(await subjectOf("%22a%22")).toBe('"a"');
    expect(await subjectOf('"a" or 50% "b"')).toBe('"a" or 50% "b"');
    expect(await subjectOf("%C0%A0")).toMatch(/^ce-subject: .* not UTF-8/);
  });

  test.each(["/v1/events", "/v1/events/batch"])("%s consents to a validation request", async (path) => {
    const ask = (headers) => product.request("OPTIONS", path, { key: null, headers });
    const { status, headers } = await ask({
      "webhook-request-origin": "a.example",
      "webhook-request-rate": "120",
    });
    expect(status).toBe(200);
    expect(Object.fromEntries(headers)).toMatchObject({
      allow: "POST, OPTIONS",
      "webhook-allowed-origin": "a.example",
      "webhook-allowed-rate": "*",
    });
    expect((await ask({})).headers.has("webhook-allowed-origin")).toBe(false);
  });

  test("only a CloudEvent may have its key in access_token, and a format other than JSON is a 415", async () => {
    const { id } = await product.newTenant();
    const { key } = await newKey(product, id, ["publish"]);
    const statusOf = async (token, message) =>
      (await product.request("POST", `/v1/events?access_token=${token}`, { key: null, ...message })).status;
    expect(await statusOf(key, HTTP.structured(eventOf()))).toBe(202);
    expect(await statusOf(`${key}x`, HTTP.structured(eventOf()))).toBe(401);
    expect(await statusOf(key, { body: { type: "a", data: 1 } })).toBe(401);
    const avro = { headers: { "content-type": "application/cloudevents+avro" }, body: Buffer.from([0xff]) };
    expect(await statusOf(key, avro)).toBe(415);
  });
});
