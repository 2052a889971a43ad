import * as svix1 from "svix";
import * as svix2 from "svix2";
import { describe, expect, test } from "vitest";
import { newKey, refusal, times } from "@/tests/api/helpers";
import { startReceiver, useProduct } from "@/tests/support";

const ONE_RETRY = { retry_policy: { schedule_ms: [100] }, circuit_breaker: false };
const product = useProduct({ env: { HOOKHAUL_ENDPOINT_DEFAULTS: JSON.stringify(ONE_RETRY) } });

const since = new Date("2020-01-01");
const clientOf = (sdk, key = product.hookhaul.adminKey) =>
  new sdk.Svix(key, { serverUrl: product.hookhaul.url });
const unique = () => `u${crypto.randomUUID()}`;
const ids = ({ data }) => data.map(({ id }) => id);

async function setUpWith(sdk, answer, fields) {
  const [svix, receiver] = [clientOf(sdk), await startReceiver(answer)];
  const { id: app } = await svix.application.create({ name: "Acme" });
  const { id: endpoint } = await svix.endpoint.create(app, { url: receiver.url, ...fields });
  const send = (fields, options) =>
    svix.message.create(app, { eventType: "a.b", payload: {}, ...fields }, options);
  const attemptedMessages = async (query) =>
    (await svix.messageAttempt.listAttemptedMessages(app, endpoint, query)).data;
  const expectStatuses = (...expected) =>
    expect
      .poll(async () => (await attemptedMessages()).map(({ statusText }) => statusText))
      .toEqual(expected);
  return { svix, receiver, app, endpoint, send, attemptedMessages, expectStatuses };
}

async function allOf(list, iterator) {
  const page = await list({ limit: 3, iterator });
  return page.done ? page.data : [...page.data, ...(await allOf(list, page.iterator))];
}

const errorOf = async (call) => (({ code, body }) => ({ status: code, ...body }))(await refusal(call));
const invalidAt = (...loc) => ({
  status: 422,
  detail: [{ loc, msg: expect.any(String), type: "value_error" }],
});

const MAJORS = [
  { major: 1, sdk: svix1, put: "update", putHeaders: "updateHeaders", types: "filterTypes" },
  { major: 2, sdk: svix2, put: "upsert", putHeaders: "setHeaders", types: "eventTypes" },
];

/** Version 2 asks for payloads and responses only when it is told to. */
const withContent = true;

describe.each(MAJORS)("svix $major", ({ major, sdk, put, putHeaders, types }) => {
  const { messageInRaw, Webhook } = sdk;
  const clientFor = (key) => clientOf(sdk, key);
  const setUp = (...options) => setUpWith(sdk, ...options);
  const openPortal = (app) =>
    clientFor().authentication[major === 1 ? "dashboardAccess" : "appPortalAccess"](app, {});

  /** Version 2 verifies without parsing. */
  function verified(secret, body, headers) {
    new Webhook(secret).verify(body, headers);
    return JSON.parse(body);
  }

  test("the client sends, pages through attempts, resends, recovers and opens the portal", async () => {
    const { svix, receiver, app, endpoint, send, attemptedMessages, expectStatuses } = await setUp(() => ({
      status: 503,
      body: "busy",
    }));
    const messages = [];
    for (const n of [0, 1, 2, 3])
      messages.unshift(await send({ payload: { n }, tags: [`n${n}`] }, { withContent }));
    await expectStatuses("fail", "fail", "fail", "fail");

    const attempts = await allOf((page) =>
      svix.messageAttempt.listByEndpoint(app, endpoint, { ...page, withContent }),
    );
    expect(attempts.map(({ msgId }) => msgId)).toEqual(messages.flatMap(({ id }) => [id, id]));
    expect(new Set(attempts.map(({ id }) => id)).size).toBe(8);
    expect(attempts[0]).toMatchObject({
      endpointId: endpoint,
      status: 2,
      responseStatusCode: 503,
      response: "busy",
      triggerType: 0,
    });
    expect(await svix.messageAttempt.get(app, messages[0].id, attempts[0].id)).toEqual(attempts[0]);

    receiver.answer = () => 200;
    await svix.messageAttempt.resend(app, messages[3].id, endpoint);
    await expectStatuses("success", "fail", "fail", "fail");
    const task = await svix.endpoint.recover(app, endpoint, { since });
    await expectStatuses("success", "success", "success", "success");
    await expect
      .poll(() => svix.backgroundTask.get(task.id))
      .toMatchObject({ task: "endpoint.recover", status: "finished", data: { messagesSent: 3 } });
    expect(ids(await svix.backgroundTask.list({ task: "endpoint.recover", status: "finished" }))).toContain(
      task.id,
    );
    expect(ids(await svix.backgroundTask.list({ task: "endpoint.bulk-replay" }))).not.toContain(task.id);

    const { key } = await svix.endpoint.getSecret(app, endpoint);
    const arrived = receiver.accepted.map(({ body, headers }) => {
      const branded = Object.fromEntries(
        Object.entries(headers).filter(([name]) => name.startsWith("svix-")),
      );
      return [headers["svix-id"], verified(key, body, branded)];
    });
    expect(Object.fromEntries(arrived)).toEqual(
      Object.fromEntries(messages.map(({ id, payload }) => [id, payload])),
    );

    const count = async (query) =>
      (await svix.messageAttempt.listByEndpoint(app, endpoint, query)).data.length;
    const filters = [
      { status: 0 },
      { status: 1 },
      { statusCodeClass: 500 },
      { tag: "n1" },
      { eventTypes: ["x"] },
      { before: since },
    ];
    expect(await Promise.all(filters.map(count))).toEqual([4, 0, 8, 3, 0, 0]);
    expect(
      (await svix.messageAttempt.listByMsg(app, messages[3].id)).data.map((each) => each.triggerType),
    ).toEqual([1, 0, 0]);
    expect(await attemptedMessages({ status: 2 })).toEqual([]);
    expect((await svix.messageAttempt.listAttemptedDestinations(app, messages[0].id)).data).toMatchObject([
      { id: endpoint, status: 0 },
    ]);
    await expect
      .poll(() => svix.endpoint.getStats(app, endpoint))
      .toMatchObject({ success: 4, fail: 0, pending: 0 });
    await svix.messageAttempt.expungeContent(app, messages[0].id, attempts[0].id);
    expect((await svix.messageAttempt.get(app, messages[0].id, attempts[0].id)).response).toBe("EXPUNGED");

    const { url, token } = await svix.authentication.appPortalAccess(app, { readOnly: true });
    expect(url).toBe(`${product.hookhaul.url}/portal#token=${token}`);
    expect(await product.clientFor(token).me.get()).toMatchObject({ role: "viewer", tenant: { id: app } });
    const other = await openPortal(app);
    await clientFor(token).authentication.logout();
    expect(await errorOf(clientFor(token).application.get(app))).toMatchObject({
      status: 401,
      code: "authentication_failed",
    });
    await clientFor(other.token).application.get(app);
    await svix.authentication.expireAll(app, {});
    expect((await errorOf(clientFor(other.token).application.get(app))).status).toBe(401);
  });

  test("an application is a tenant, named by its uid", async () => {
    const [{ application, message }, uid] = [clientFor(), unique()];
    const created = await application.create({ name: "Acme", uid, metadata: { plan: "pro" } });
    expect(await product.admin.tenants.get({ id: uid })).toMatchObject({ name: "Acme" });
    expect(await errorOf(application.create({ name: "Again", uid }))).toMatchObject({
      status: 409,
      code: "conflict",
    });
    expect(await application.getOrCreate({ name: "Again", uid })).toEqual(created);
    expect(await application.patch(uid, { name: "New" })).toMatchObject({
      name: "New",
      metadata: { plan: "pro" },
    });
    const own = clientFor((await openPortal(uid)).token).application;
    for (const change of [own.patch(uid, { metadata: { plan: "max" } }), own[put](uid, { name: "Own" })].map(
      errorOf,
    ))
      expect((await change).status).toBe(403);
    expect((await own.patch(uid, { name: "Own" })).metadata).toEqual({ plan: "pro" });
    expect((await application[put](uid, { name: "Put" })).metadata).toEqual({});
    expect(await errorOf(application.patch(uid, { uid: "other" }))).toEqual(invalidAt("body", "uid"));
    expect(await errorOf(application.patch(uid, { throttleRate: 5 }))).toEqual(
      invalidAt("body", "throttleRate"),
    );
    expect(await errorOf(application.list({ iterator: "x" }))).toEqual(invalidAt("query", "iterator"));
    expect((await allOf((page) => application.list(page))).at(-1).id).toBe(uid);
    expect(ids(await application.list({ order: "descending", limit: 1 }))).toEqual([uid]);
    expect(ids(await application.list({ excludeAppsWithNoEndpoints: true }))).not.toContain(uid);
    await application.delete(uid);
    expect(await errorOf(application.get(uid))).toMatchObject({ status: 404, code: "not_found" });

    await message.create(uid, { eventType: "a", payload: {}, application: { name: "Along", uid } });
    expect((await product.request("GET", `/api/v1/app/${uid}/`)).json).toMatchObject({ name: "Along", uid });
  });

  test("an endpoint keeps Svix's fields, and its secret and headers reach the receiver", async () => {
    const secret = Buffer.from("a secret of 24 bytes....").toString("base64");
    const fields = {
      uid: "main",
      metadata: { a: "1" },
      [types]: ["a.b"],
      channels: ["eu"],
      throttleRate: 50,
    };
    const { svix, receiver, app, endpoint, send } = await setUp(undefined, {
      ...fields,
      secret,
      headers: { "X-Old": "1" },
    });
    const { url } = receiver;
    expect(await svix.endpoint.patch(app, "main", { description: "Main" })).toMatchObject({
      id: endpoint,
      ...fields,
    });
    expect((await errorOf(svix.endpoint.create(app, { url, uid: "main" }))).status).toBe(409);
    expect(await errorOf(svix.endpoint.patch(app, "main", { url: "ftp://x", uid: "other" }))).toEqual(
      invalidAt("body", "url"),
    );
    expect((await svix.endpoint.list(app)).data).toMatchObject([{ uid: "main" }]);

    await svix.endpoint[putHeaders](app, "main", { headers: { "X-A": "1", "X-B": "2" } });
    await svix.endpoint.patchHeaders(app, "main", { headers: { "X-C": "3" }, deleteHeaders: ["x-a"] });
    expect(await svix.endpoint.getHeaders(app, "main")).toEqual({
      headers: { "X-B": "2", "X-C": "3" },
      sensitive: [],
    });
    const key = `whsec_${Buffer.from("the next secret.........").toString("base64")}`;
    await svix.endpoint.rotateSecret(app, "main", { key });
    await send({ channels: ["eu"] });
    const [{ body, headers }] = await receiver.received(1);
    expect(headers).toMatchObject({ "x-b": "2", "x-c": "3" });
    for (const each of [secret, key]) expect(verified(each, body, headers)).toEqual({});

    const cleared = {
      uid: "main",
      metadata: {},
      [types]: null,
      channels: null,
      throttleRate: null,
      description: "",
    };
    expect(await svix.endpoint[put](app, "main", { url })).toMatchObject(cleared);
    await svix.endpoint.delete(app, "main");
    expect((await svix.endpoint[put](app, "main", { url })).id).not.toBe(endpoint);
  });

  test("channels, types and disabling decide what arrives, and replays bring the rest", async () => {
    const { svix, receiver, app, endpoint, send, expectStatuses } = await setUp(undefined, {
      [types]: ["a.b"],
      channels: ["eu"],
    });
    const cases = [
      { channels: ["us", "eu"] },
      { channels: ["us"] },
      { tags: ["eu"] },
      { channels: ["eu"], eventType: "c" },
    ];
    const [wanted] = await times(4, (n) => send(cases[n]));
    await expectStatuses("success");
    expect(receiver.requests.map(({ id }) => id)).toEqual([wanted.id]);
    const active = await times(
      4,
      async (n) => (await svix.message.precheck(app, { eventType: "a.b", ...cases[n] })).active,
    );
    expect(active).toEqual([true, false, false, false]);
    expect((await svix.message.list(app, { channel: "eu", eventTypes: ["a.b", "z"] })).data).toEqual([
      wanted,
    ]);

    await svix.endpoint.patch(app, endpoint, { channels: null });
    await svix.endpoint.replayMissing(app, endpoint, { since });
    await expectStatuses("success", "success", "success");
    expect((await svix.endpoint.patch(app, endpoint, { disabled: true })).disabled).toBe(true);
    await send();
    await expectStatuses("fail", "success", "success", "success");
    expect(receiver.requests).toHaveLength(3);
    await svix.endpoint.patch(app, endpoint, { disabled: false });
    await svix.endpoint.bulkReplay(app, endpoint, { since });
    await receiver.received(7);
  });

  test("a paused endpoint reads as disabled, and saying so again keeps its backlog", async () => {
    const { svix, app, endpoint: id, send, expectStatuses } = await setUp();
    await product.admin.endpoints.pause({ id });
    await send();
    const { url, disabled } = await svix.endpoint.get(app, id);
    await svix.endpoint[put](app, id, { url, disabled });
    await svix.endpoint.patch(app, id, { disabled: true });
    expect([disabled, (await product.admin.endpoints.get({ id })).status]).toEqual([true, "paused"]);
    expect((await svix.endpoint.patch(app, id, { disabled: false })).disabled).toBe(false);
    await expectStatuses("success");
  });

  test("an unverified endpoint that is disabled stays off once it needs no verification", async () => {
    const { svix, app, endpoint: id } = await setUp();
    expect((await product.admin.endpoints.update({ id, verify_url: true })).status).toBe(
      "pending_verification",
    );
    await svix.endpoint.patch(app, id, { disabled: true });
    expect((await product.admin.endpoints.update({ id, verify_url: false })).status).toBe("paused");
  });

  test("a message is made once, keeps its bytes, and can be expunged", async () => {
    const { svix, receiver, app, send } = await setUp();
    const raw = '{"b":1, "id":820982911946154508}';
    const first = await send({ ...messageInRaw("a.b", raw), eventId: "order-1" }, { idempotencyKey: "k1" });
    expect((await receiver.received(1))[0].body.toString()).toBe(raw);
    expect((await product.request("GET", `/api/v1/app/${app}/msg/order-1`)).text).toContain(raw);
    expect(
      (await send({ ...messageInRaw("a.b", raw), eventId: "order-1" }, { idempotencyKey: "k1" })).id,
    ).toBe(first.id);
    for (const again of [messageInRaw("a.b", raw), {}]) {
      expect(await errorOf(send({ ...again, eventId: "order-1" }))).toMatchObject({
        status: 409,
        code: "conflict",
      });
    }
    const [second, repeat] = await times(2, () => send({}, { idempotencyKey: "k2" }));
    expect(repeat).toEqual(second);
    expect((await svix.message.list(app)).data).toMatchObject([
      { id: second.id, eventId: null },
      { eventId: "order-1" },
    ]);

    expect(await errorOf(send(messageInRaw("a.b", "<xml/>")))).toEqual(
      invalidAt("body", "transformationsParams", "rawPayload"),
    );
    expect(await errorOf(send({ payloadRetentionHours: 1 }))).toEqual(
      invalidAt("body", "payloadRetentionHours"),
    );
    await svix.message.expungeContent(app, "order-1");
    expect((await svix.message.get(app, first.id, { withContent })).payload).toEqual({ expired: true });
  });

  test("event types are shared with the event catalog", async () => {
    const [{ svix, receiver, app, endpoint, send }, name] = [await setUp(), unique()];
    const { eventType } = svix;
    const schemas = { 1: { type: "object", required: ["a"], examples: [{ a: 1 }, { a: 2 }] } };
    const created = await eventType.create({ name, description: "First", schemas, groupName: "g" });
    expect(await eventType.get(name)).toEqual(created);
    expect((await errorOf(eventType.create({ name, description: "" }))).status).toBe(409);
    expect(await errorOf(eventType.patch(name, { schemas: { 1: { type: 1 } } }))).toEqual(
      invalidAt("body", "schemas", "1", "schema", "type"),
    );
    expect(await eventType.patch(name, { deprecated: true })).toMatchObject({
      schemas,
      groupName: "g",
      deprecated: true,
    });
    const example = await svix.endpoint.sendExample(app, endpoint, { eventType: name, exampleIndex: 1 });
    expect(receiver.requests).toMatchObject([{ id: example.id, json: { a: 2 } }]);
    await product.admin.eventTypes.put({ name, validate: true });
    expect(await errorOf(send({ eventType: name }))).toEqual(invalidAt("body", "payload", "a"));

    const listed = async (query) => (await eventType.list(query)).data.find((each) => each.name === name);
    expect([(await listed()).schemas, (await listed({ withContent: true })).schemas]).toEqual([
      null,
      schemas,
    ]);
    await eventType.delete(name);
    expect([await listed(), (await listed({ includeArchived: true })).archived]).toEqual([undefined, true]);
    expect(await eventType.patch(name, { archived: false })).toMatchObject({ deprecated: false });
    await eventType.delete(name);
    expect(await eventType.create({ name, description: "Back" })).toMatchObject({
      archived: false,
      schemas: null,
    });

    const specRaw = "webhooks: {imported: {post: {summary: Hello}}}";
    const dry = await eventType.importOpenapi({ specRaw, dryRun: true, replaceAll: true });
    expect(dry.data).toMatchObject({ modified: ["imported"], toModify: [{ description: "Hello" }] });
    expect(await listed()).toBeDefined();
    await eventType.importOpenapi({ specRaw, replaceAll: true });
    expect((await eventType.list()).data).toMatchObject([{ name: "imported" }]);
    await eventType.delete(name, { expunge: true });
    expect((await errorOf(eventType.get(name))).status).toBe(404);
  });

  test("an endpoint that is read and put back stays as it was", async () => {
    const {
      svix,
      receiver,
      app,
      endpoint: id,
      send,
      expectStatuses,
    } = await setUp(undefined, { [types]: ["a.b"], channels: ["eu"] });
    await product.request("PATCH", `/api/v1/app/${app}/endpoint/${id}`, { body: { version: 3 } });
    await product.admin.endpoints.update({ id, config: { rate_limit: { per_second: 99.5 } } });
    const stored = async () => ({
      ...(await product.admin.endpoints.get({ id })),
      subscriptions: await product.admin.subscriptions.list({ id }),
      svix: (await product.request("GET", `/api/v1/app/${app}/endpoint/${id}`)).json,
    });
    const before = await stored();
    const read = await svix.endpoint.get(app, id);
    expect(read[types]).toEqual(["a.b"]);
    await svix.endpoint[put](app, id, read);
    expect(await stored()).toEqual(before);
    await send({ eventType: "other", channels: ["eu"] });
    const wanted = await send({ channels: ["eu"] });
    await expectStatuses("success");
    expect(receiver.requests.map(({ id }) => id)).toEqual([wanted.id]);
  });

  test("uids and event type names may have punctuation", async () => {
    const [svix, receiver] = [clientFor(), await startReceiver()];
    const [uid, name] = [`-auth0|$&{app_id}+"${unique()}`, `${unique()}:orders/create`];
    await svix.application.create({ name: "Odd", uid });
    expect(await svix.application.get(uid)).toMatchObject({ id: uid, uid });
    for (const each of [name, `${name}/`]) {
      await svix.eventType[put](each, { description: each });
      expect(await svix.eventType.get(each)).toMatchObject({ name: each, description: each });
    }
    expect((await product.request("GET", `/api/v1/event-type/${name}`)).json.name).toBe(name);
    const first = await svix.eventType.list({ limit: 1, iterator: Buffer.from(name).toString("base64url") });
    expect(first.data[0].name).toBe(`${name}/`);
    await svix.endpoint.create(uid, { url: receiver.url, [types]: [name.replace("create", "*")] });
    const { id } = await svix.message.create(uid, { eventType: name, payload: {}, eventId: "a/b" });
    expect((await receiver.received(1))[0].id).toBe(id);
    expect(ids(await svix.message.list(uid, { eventTypes: [name] }))).toEqual([id]);
    expect((await svix.message.get(uid, "a/b")).id).toBe(id);
  });
});

const setUp = (...options) => setUpWith(svix2, ...options);

test("an eventId may look like an id, and its request leaves no copy of the payload", async () => {
  const { svix, app, send } = await setUp(undefined, { eventTypes: ["none"] });
  const eventId = `evt_${"0a".repeat(16)}`;
  const { id } = await send({ eventId, payload: { text: "x".repeat(200_000) } });
  expect((await svix.message.get(app, eventId)).id).toBe(id);
  expect(await product.sql("SELECT id FROM kept_replies WHERE length(reply) > 100000")).toEqual([]);
});

test("an Idempotency-Key that is reused with another body gets the first response", async () => {
  const { svix, receiver, app, send } = await setUp(undefined, { eventTypes: ["none"] });
  for (const create of [
    (n, options) => svix.application.create({ name: `App ${n}` }, options),
    (n, options) => svix.endpoint.create(app, { url: receiver.url, eventTypes: [`type${n}`] }, options),
    (n, options) => send({ eventType: `a.n${n}`, payload: { n }, tags: [`n${n}`] }, options),
    (n, options) => send({ eventId: `id${n}`, payload: { n }, channels: [`n${n}`] }, options),
  ]) {
    const options = { idempotencyKey: unique(), withContent };
    const first = await create(1, options);
    expect(await create(2, options)).toEqual(first);
  }
  expect((await svix.endpoint.list(app)).data).toHaveLength(2);
  expect((await svix.message.list(app)).data).toHaveLength(2);
});

test("a key that may only publish cannot read a payload by reusing its Idempotency-Key", async () => {
  const { app, send } = await setUp(undefined, { eventTypes: ["none"] });
  const options = { idempotencyKey: "guessable", withContent };
  const first = await send({ payload: { card: 4242 } }, options);
  const { message } = clientOf(svix2, (await newKey(product, app, ["publish"])).key);
  const retry = (payload) => message.create(app, { eventType: "a.b", payload }, options);
  expect(JSON.stringify(await retry({ other: 1 }))).not.toContain("card");
  expect(await retry({ card: 4242 })).toEqual(first);
});

test("a page of large payloads ends early, and the next one goes on", async () => {
  const { svix, app, send } = await setUp(undefined, { eventTypes: ["none"] });
  await times(9, () => send({ payload: { text: "x".repeat(1_000_000) } }));
  const { data, iterator } = await svix.message.list(app, { withContent });
  expect([data.length, (await svix.message.list(app, { iterator, withContent })).data.length]).toEqual([
    8, 1,
  ]);
});

test("version 2 gets a rotated secret, counts attempts and expunges in bulk", async () => {
  const { svix, app, endpoint, send, expectStatuses } = await setUp(() => 500);
  const rotated = await svix.endpoint.rotateSecret(app, endpoint, {});
  expect(rotated).toEqual(await svix.endpoint.getSecret(app, endpoint));
  const { id } = await send({ eventId: "one" });
  await expectStatuses("fail");
  await expect
    .poll(() => svix.endpoint.getAttemptStats(app, endpoint))
    .toEqual({ success: 0, fail: 2, canceled: 0 });
  expect(await svix.endpoint.getStats(app, endpoint)).toMatchObject({ success: 0, fail: 1 });
  expect(await svix.message.bulkExpungeContent(app, { ids: ["one", "two"] })).toEqual({
    results: { one: "expunged", two: "not-found" },
  });
  expect((await svix.message.get(app, id, { withContent })).payload).toEqual({ expired: true });
});

test("of a field's two names, the one that was edited counts", async () => {
  const { app, endpoint } = await setUp(undefined, { eventTypes: ["a"], throttleRate: 5 });
  const patch = async (body) =>
    (await product.request("PATCH", `/api/v1/app/${app}/endpoint/${endpoint}`, { body })).json;
  const having = (types, rate) => ({
    eventTypes: types,
    filterTypes: types,
    throttleRate: rate,
    rateLimit: rate,
  });
  expect(await patch({ ...having(["a"], 5), filterTypes: ["b"], rateLimit: 6 })).toMatchObject(
    having(["b"], 6),
  );
  expect(await patch({ ...having(["b"], 6), eventTypes: ["c"], throttleRate: 7 })).toMatchObject(
    having(["c"], 7),
  );
  expect(await patch({ ...having(["c"], 7), eventTypes: null, rateLimit: null })).toMatchObject(
    having(["c"], 7),
  );
  expect((await patch({ eventTypes: ["x"], filterTypes: ["y"] })).detail).toMatchObject([
    { loc: ["body", "filterTypes"] },
  ]);
  expect(await patch({ filterTypes: null, rateLimit: null })).toMatchObject(having(null, null));
});

test("changing types or channels keeps the filters that Svix cannot see", async () => {
  const {
    svix,
    receiver,
    app,
    endpoint: id,
    send,
    expectStatuses,
  } = await setUp(undefined, { eventTypes: ["plain"] });
  const filter = '{"data.id":{"gte":820982911946154508}}';
  const subscription = await product.request("POST", `/v1/endpoints/${id}/subscriptions`, {
    body: `{"event_type":"big.*","filter":${filter}}`,
  });
  const subscriptions = async () =>
    (await product.admin.subscriptions.list({ id })).data
      .map((each) => [each.event_type, each.filter?.text ?? null])
      .sort();
  const patch = (fields) => svix.endpoint.patch(app, id, fields);

  await patch({ eventTypes: ["big.*", "new"] });
  expect(await subscriptions()).toEqual([
    ["big.*", filter],
    ["new", null],
  ]);
  expect(ids(await product.admin.subscriptions.list({ id }))).toContain(subscription.json.id);

  await patch({ channels: ["eu"] });
  expect(await patch({ eventTypes: ["big.one", "other"] })).toMatchObject({ channels: ["eu"] });
  const big = { eventType: "big.one", payload: { id: 9e17 }, channels: ["eu"] };
  await send({ ...big, payload: { id: 1 } });
  await send({ ...big, channels: ["us"] });
  const wanted = await send(big);
  await expectStatuses("success");
  expect(receiver.requests.map(({ id }) => id)).toEqual([wanted.id]);

  expect(await patch({ eventTypes: null, channels: null })).toMatchObject({
    eventTypes: null,
    channels: null,
  });
  await patch({ eventTypes: ["big.one"] });
  expect(await subscriptions()).toEqual([["big.one", filter]]);
});

test("headers that are read, added to and put back are all sent", async () => {
  const {
    svix,
    receiver,
    app,
    endpoint: id,
    send,
  } = await setUp(undefined, { headers: { "X-Tenant": "acme", "X-Api-Key": "k" } });
  await svix.endpoint.patchHeaders(app, id, { headers: { "X-Changed": "through Svix" } });
  await product.admin.endpoints.update({ id, config: { headers: { "X-Native": "n", "X-Changed": "c" } } });
  const { headers, sensitive } = await svix.endpoint.getHeaders(app, id);
  expect([headers, sensitive.sort()]).toEqual([
    { "X-Tenant": "acme" },
    ["X-Api-Key", "X-Changed", "X-Native"],
  ]);
  const reader = clientOf(svix2, (await newKey(product, app, ["read"])).key);
  expect((await reader.endpoint.getHeaders(app, id)).headers).toEqual({});

  await svix.endpoint.setHeaders(app, id, { headers: { ...headers, "X-New": "1", "X-Api-Key": "********" } });
  await send();
  expect((await receiver.received(1))[0].headers).toMatchObject({
    "x-tenant": "acme",
    "x-new": "1",
    "x-api-key": "k",
    "x-native": "n",
    "x-changed": "c",
  });
  await svix.endpoint.setHeaders(app, id, { headers: {} });
  expect(await svix.endpoint.getHeaders(app, id)).toEqual({
    headers: {},
    sensitive: ["X-Changed", "X-Native"],
  });
});

test("a read key sees no credential of a URL, and a hidden header does not follow it to another origin", async () => {
  const token = "t0k3n".repeat(5);
  const {
    svix,
    receiver,
    app,
    endpoint: id,
    send,
    expectStatuses,
  } = await setUp(() => ({ status: 200, body: `No route ${token}` }), {
    headers: { "X-Tenant": "acme", Authorization: "Bearer x" },
  });
  const url = `${new URL(receiver.url).origin}/${token}?key=${token}`;
  expect((await svix.endpoint.patch(app, id, { url })).url).toBe(url);
  const message = await send();
  await expectStatuses("success");
  const [attempt] = (await svix.messageAttempt.listByMsg(app, message.id)).data;
  const readsOf = ({ endpoint, messageAttempt }) =>
    Promise.all([
      endpoint.get(app, id),
      endpoint.list(app),
      messageAttempt.get(app, message.id, attempt.id),
      messageAttempt.listByMsg(app, message.id, { withContent }),
      messageAttempt.listByEndpoint(app, id, { withContent }),
      messageAttempt.listAttemptedDestinations(app, message.id),
    ]);
  for (const response of await readsOf(svix)) expect(JSON.stringify(response)).toContain(url);
  const masked = await readsOf(clientOf(svix2, (await newKey(product, app, ["read"])).key));
  expect(JSON.stringify(masked)).not.toContain(token);
  expect((await svix.endpoint.upsert(app, id, masked[0])).url).toBe(url);

  const other = await startReceiver();
  expect(await errorOf(svix.endpoint.patch(app, id, { url: other.url }))).toEqual(
    invalidAt("body", "headers", "Authorization"),
  );
  await svix.endpoint.patchHeaders(app, id, { headers: {}, deleteHeaders: ["Authorization"] });
  await svix.endpoint.patch(app, id, { url: other.url });
  await send();
  expect((await other.received(1))[0].headers["x-tenant"]).toBe("acme");
});

/** The ids that a poller sees if it asks for three at a time and saves the latest timestamp. */
async function polled(list, after = since, seen = new Set()) {
  const { data } = await list({ after, limit: 3 });
  const times = data.map(({ timestamp }) => timestamp.getTime());
  expect(times).toEqual(times.toSorted((a, b) => b - a));
  for (const { id } of data) seen.add(id);
  return times[0] > after.getTime() ? polled(list, data[0].timestamp, seen) : seen;
}

test("a poller sees every message and attempt, by timestamp or by iterator", async () => {
  let requests = 0;
  // The retry and the resend of the first message come after the first attempts of later ones.
  const { svix, app, endpoint, send, expectStatuses } = await setUp(() => (requests++ === 0 ? 500 : 200));
  const sent = [];
  for (let n = 0; n < 10; n++) sent.push((await send()).id);
  await expectStatuses(...sent.map(() => "success"));
  await svix.messageAttempt.resend(app, sent[0], endpoint);
  await expectStatuses(...sent.map(() => "success"));
  const { message, messageAttempt } = svix;
  const attempts = ids(await messageAttempt.listByEndpoint(app, endpoint)).sort();
  expect(attempts).toHaveLength(12);

  for (const [list, all] of [
    [(query) => message.list(app, query), sent],
    [(query) => messageAttempt.listAttemptedMessages(app, endpoint, { ...query, status: 0 }), sent],
    [(query) => messageAttempt.listByEndpoint(app, endpoint, query), attempts],
    [
      (query) => messageAttempt.listByMsg(app, sent[0], query),
      ids(await messageAttempt.listByMsg(app, sent[0])).sort(),
    ],
  ]) {
    const first = await list({ after: since, limit: 3 });
    expect(ids(first)).toEqual(all.slice(0, 3).reverse());
    expect([...(await polled(list))].sort()).toEqual(all);
    expect((await allOf((page) => list({ ...page, after: since }))).map(({ id }) => id).sort()).toEqual(all);
    const rest = await list({ iterator: first.prevIterator });
    expect([ids(rest), rest.done]).toEqual([all.slice(3).reverse(), true]);
  }

  const { prevIterator } = await message.list(app, { limit: 3 });
  const { id } = await send();
  const newer = await message.list(app, { iterator: prevIterator });
  expect(ids(newer)).toEqual([id]);
  expect(ids(await message.list(app, { iterator: newer.iterator, limit: 1 }))).toEqual([sent.at(-1)]);
  expect(ids(await message.list(app, { after: since, before: new Date("2100-01-01"), limit: 1 }))).toEqual([
    id,
  ]);
});

test("a poller gets past more messages of one millisecond than a page holds", async () => {
  const { svix, app, send } = await setUp(undefined, { eventTypes: ["none"] });
  const events = Array.from({ length: 40 }, () => ({ tenant: app, type: "a", data: {} }));
  await product.admin.events.publishBatch({ events });
  await send();
  expect((await polled((query) => svix.message.list(app, query))).size).toBe(41);
});
