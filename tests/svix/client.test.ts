import { messageInRaw, Svix, Webhook } from "svix";
import { expect, test } from "vitest";
import { refusal, times } from "@/tests/api/helpers";
import { startReceiver, useProduct } from "@/tests/support";

const ONE_RETRY = { retry_policy: { schedule_ms: [100] }, circuit_breaker: false };
const product = useProduct({ env: { HOOKHAUL_ENDPOINT_DEFAULTS: JSON.stringify(ONE_RETRY) } });

const since = new Date("2020-01-01");
const clientFor = (key = product.hookhaul.adminKey) => new Svix(key, { serverUrl: product.hookhaul.url });
const unique = () => `u${crypto.randomUUID()}`;
const ids = ({ data }) => data.map(({ id }) => id);

async function setUp(answer, fields) {
  const [svix, receiver] = [clientFor(), await startReceiver(answer)];
  const { id: app } = await svix.application.create({ name: "Acme" });
  const { id: endpoint } = await svix.endpoint.create(app, { url: receiver.url, ...fields });
  const send = (fields, options) =>
    svix.message.create(app, { eventType: "a.b", payload: {}, ...fields }, options);
  const standings = async (query) =>
    (await svix.messageAttempt.listAttemptedMessages(app, endpoint, query)).data;
  const settle = (...expected) =>
    expect.poll(async () => (await standings()).map(({ statusText }) => statusText)).toEqual(expected);
  return { svix, receiver, app, endpoint, send, standings, settle };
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

test("the client sends, pages through attempts, resends, recovers and opens the portal", async () => {
  const { svix, receiver, app, endpoint, send, standings, settle } = await setUp(() => ({
    status: 503,
    body: "busy",
  }));
  const messages = [];
  for (const n of [0, 1, 2, 3]) messages.unshift(await send({ payload: { n }, tags: [`n${n}`] }));
  await settle("fail", "fail", "fail", "fail");

  const attempts = await allOf((page) => svix.messageAttempt.listByEndpoint(app, endpoint, page));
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
  await settle("success", "fail", "fail", "fail");
  const task = await svix.endpoint.recover(app, endpoint, { since });
  await settle("success", "success", "success", "success");
  await expect
    .poll(() => svix.backgroundTask.get(task.id))
    .toMatchObject({ task: "endpoint.recover", status: "finished", data: { messagesSent: 3 } });
  expect(ids(await svix.backgroundTask.list({ task: "endpoint.recover", status: "finished" }))).toContain(
    task.id,
  );
  expect(ids(await svix.backgroundTask.list({ task: "endpoint.bulk-replay" }))).not.toContain(task.id);

  const webhook = new Webhook((await svix.endpoint.getSecret(app, endpoint)).key);
  const arrived = receiver.accepted.map(({ body, headers }) => {
    const branded = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("svix-")));
    return [headers["svix-id"], webhook.verify(body, branded)];
  });
  expect(Object.fromEntries(arrived)).toEqual(
    Object.fromEntries(messages.map(({ id, payload }) => [id, payload])),
  );

  const count = async (query) => (await svix.messageAttempt.listByEndpoint(app, endpoint, query)).data.length;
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
  expect(await standings({ status: 2 })).toEqual([]);
  expect((await svix.messageAttempt.listAttemptedDestinations(app, messages[0].id)).data).toMatchObject([
    { id: endpoint, status: 0 },
  ]);
  await expect
    .poll(() => svix.endpoint.getStats(app, endpoint))
    .toMatchObject({ success: 4, fail: 4, pending: 0 });
  await svix.messageAttempt.expungeContent(app, messages[0].id, attempts[0].id);
  expect((await svix.messageAttempt.get(app, messages[0].id, attempts[0].id)).response).toBe("EXPUNGED");

  const { url, token } = await svix.authentication.appPortalAccess(app, { readOnly: true });
  expect(url).toBe(`${product.hookhaul.url}/portal#token=${token}`);
  expect(await product.clientFor(token).me.get()).toMatchObject({ role: "viewer", tenant: { id: app } });
  const other = await svix.authentication.dashboardAccess(app);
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
  const own = clientFor((await clientFor().authentication.dashboardAccess(uid)).token).application;
  for (const change of [own.patch(uid, { metadata: { plan: "max" } }), own.update(uid, { name: "Own" })].map(
    errorOf,
  ))
    expect((await change).status).toBe(403);
  expect((await own.patch(uid, { name: "Own" })).metadata).toEqual({ plan: "pro" });
  expect((await application.update(uid, { name: "Put" })).metadata).toEqual({});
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
    filterTypes: ["a.b"],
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

  await svix.endpoint.updateHeaders(app, "main", { headers: { "X-A": "1", "X-B": "2" } });
  await svix.endpoint.patchHeaders(app, "main", { headers: { "X-C": "3" }, deleteHeaders: ["x-a"] });
  expect(await svix.endpoint.getHeaders(app, "main")).toEqual({ headers: {}, sensitive: ["X-B", "X-C"] });
  const key = `whsec_${Buffer.from("the next secret.........").toString("base64")}`;
  await svix.endpoint.rotateSecret(app, "main", { key });
  await send({ channels: ["eu"] });
  const [{ body, headers }] = await receiver.received(1);
  expect(headers).toMatchObject({ "x-b": "2", "x-c": "3" });
  for (const each of [secret, key]) expect(new Webhook(each).verify(body, headers)).toEqual({});

  const cleared = {
    uid: "main",
    metadata: {},
    filterTypes: null,
    channels: null,
    throttleRate: null,
    description: "",
  };
  expect(await svix.endpoint.update(app, "main", { url })).toMatchObject(cleared);
  await svix.endpoint.delete(app, "main");
  expect((await svix.endpoint.update(app, "main", { url })).id).not.toBe(endpoint);
});

test("channels, types and disabling decide what arrives, and replays bring the rest", async () => {
  const { svix, receiver, app, endpoint, send, settle } = await setUp(undefined, {
    filterTypes: ["a.b"],
    channels: ["eu"],
  });
  const cases = [
    { channels: ["us", "eu"] },
    { channels: ["us"] },
    { tags: ["eu"] },
    { channels: ["eu"], eventType: "c" },
  ];
  const [wanted] = await times(4, (n) => send(cases[n]));
  await settle("success");
  expect(receiver.requests.map(({ id }) => id)).toEqual([wanted.id]);
  const active = await times(
    4,
    async (n) => (await svix.message.precheck(app, { eventType: "a.b", ...cases[n] })).active,
  );
  expect(active).toEqual([true, false, false, false]);
  expect((await svix.message.list(app, { channel: "eu", eventTypes: ["a.b", "z"] })).data).toEqual([wanted]);

  await svix.endpoint.patch(app, endpoint, { channels: null });
  await svix.endpoint.replayMissing(app, endpoint, { since });
  await settle("success", "success", "success");
  expect((await svix.endpoint.patch(app, endpoint, { disabled: true })).disabled).toBe(true);
  await send();
  await settle("fail", "success", "success", "success");
  expect(receiver.requests).toHaveLength(3);
  await svix.endpoint.patch(app, endpoint, { disabled: false });
  await svix.endpoint.bulkReplay(app, endpoint, { since });
  await receiver.received(7);
});

test("a patch disables a paused endpoint, and sending back what was read keeps its backlog", async () => {
  const { svix, app, endpoint: id, send, settle } = await setUp();
  await product.admin.endpoints.pause({ id });
  const { url, disabled } = await svix.endpoint.get(app, id);
  await svix.endpoint.update(app, id, { url, disabled });
  expect([disabled, (await product.admin.endpoints.get({ id })).status]).toEqual([true, "paused"]);
  await svix.endpoint.patch(app, id, { disabled: true });
  expect((await product.admin.endpoints.get({ id })).status).toBe("disabled");
  await send();
  await settle("fail");
  expect((await svix.endpoint.patch(app, id, { disabled: false })).disabled).toBe(false);
});

test("a message is made once, keeps its bytes, and can be expunged", async () => {
  const { svix, receiver, app, send } = await setUp();
  const raw = '{"b":1, "id":820982911946154508}';
  const first = await send({ ...messageInRaw("a.b", raw), eventId: "order-1" }, { idempotencyKey: "k1" });
  expect((await receiver.received(1))[0].body.toString()).toBe(raw);
  expect((await product.request("GET", `/api/v1/app/${app}/msg/order-1`)).text).toContain(raw);
  expect((await send({ ...messageInRaw("a.b", raw), eventId: "order-1" }, { idempotencyKey: "k1" })).id).toBe(
    first.id,
  );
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
  expect((await svix.message.get(app, first.id)).payload).toEqual({ expired: true });
});

test("an eventId may look like an id, and its request leaves no copy of the payload", async () => {
  const { svix, app, send } = await setUp(undefined, { filterTypes: ["none"] });
  const eventId = `evt_${"0a".repeat(16)}`;
  const { id } = await send({ eventId, payload: { text: "x".repeat(200_000) } });
  expect((await svix.message.get(app, eventId)).id).toBe(id);
  expect(await product.sql("SELECT id FROM kept_replies WHERE length(reply) > 100000")).toEqual([]);
});

test("a page of large payloads ends early, and the next one goes on", async () => {
  const { svix, app, send } = await setUp(undefined, { filterTypes: ["none"] });
  await times(9, () => send({ payload: { text: "x".repeat(1_000_000) } }));
  const { data, iterator } = await svix.message.list(app);
  expect([data.length, (await svix.message.list(app, { iterator })).data.length]).toEqual([8, 1]);
});

test("event types are the catalogue's", async () => {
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
  expect([(await listed()).schemas, (await listed({ withContent: true })).schemas]).toEqual([null, schemas]);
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
