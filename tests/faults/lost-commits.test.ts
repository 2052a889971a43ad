import { hash } from "node:crypto";
import { Svix } from "svix";
import { expect, onTestFinished, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { Vault } from "@/lib/platform/crypto/vault";
import { startPostgresProxy, startReceiver, useProduct } from "@/tests/support";
import { newEmail } from "@/tests/support/users";
import { newKey, refusal } from "@/tests/api/helpers";
import { makerFor, OPERATIONS, ROUTES, send } from "@/tests/api/routes";

const product = useProduct({ workers: 0 });

/** Events have keys of their own, and so has a rejected message that is published again. */
const NON_REPEATABLE = OPERATIONS.filter(
  ([name, { method, status }]) =>
    method === "POST" &&
    ([201, 202].includes(status) || name === "endpoints.rotateSecret") &&
    !name.startsWith("events.") &&
    name !== "sources.retryRejected",
);

/** A second web process, whose connections to Postgres the test can break. */
async function setUp() {
  const proxy = await startPostgresProxy(product.hookhaul.databaseUrl);
  const web = await product.hookhaul.startWeb({ DATABASE_URL: proxy.url });
  onTestFinished(() => web.signal("SIGKILL"));
  const tenant = await product.newTenant();
  const proxied = product.clientFor(product.hookhaul.adminKey, web.url);
  /** Makes a call whose commit succeeds unacknowledged, and returns the options to retry it with. */
  async function loseCommit(call, statement = /COMMIT/) {
    const options = { idempotencyKey: crypto.randomUUID() };
    let isLost = false;
    void proxy.loseAnswer(statement).then(() => (isLost = true));
    // On a slow machine, it may give up on Postgres before it gets that far.
    while (!isLost) expect((await refusal(call(proxied, options))).code).toBe("unavailable");
    return options;
  }
  const make = makerFor(product, tenant, await startReceiver());
  return { proxy, web, proxied, tenant, make, loseCommit };
}

const expireLocks = () => product.sql("UPDATE kept_replies SET locked_until = now() - interval '1 s'");
const auditEntries = async () => (await product.sql("SELECT count(*)::int FROM audit_entries"))[0].count;
const newestAuditEntry = async () =>
  JSON.stringify(await product.sql("SELECT * FROM audit_entries ORDER BY id DESC LIMIT 1"));

test("a change whose commit was not acknowledged is made once when it is retried", async () => {
  const { make, loseCommit } = await setUp();
  expect(NON_REPEATABLE.map(([name]) => name)).toContain("endpoints.create");
  for (const [name, operation] of NON_REPEATABLE) {
    const fields = await ROUTES[name][1](make);
    const [group, member] = name.split(".");
    const call = (api, options) => api[group][member](fields, options);
    const before = await auditEntries();
    const options = await loseCommit(call);
    expect(await auditEntries(), name).toBe(before + 1);
    const replayed = await send(product, operation, fields, {
      headers: { "idempotency-key": options.idempotencyKey },
    });
    expect([replayed.status, replayed.headers.get("idempotent-replayed")], name).toEqual([
      operation.status,
      "true",
    ]);
    if (replayed.json.id) expect(await newestAuditEntry(), name).toContain(replayed.json.id);
    expect(await auditEntries(), name).toBe(before + 1);
  }
});

test("a batch whose commit was not acknowledged is stored once, though its events have no keys", async () => {
  const { tenant, loseCommit } = await setUp();
  const event = { tenant: tenant.id, type: "twin", data: 1 };
  const events = [event, event, { ...event, idempotency_key: "own" }];
  const publish = (api, options) => api.events.publishBatch({ events }, options);
  const stored = async () => (await product.admin.events.list({ tenant: tenant.id })).data.toReversed();
  const options = await loseCommit(publish, /INSERT INTO events/);
  const first = await stored();
  expect(first).toMatchObject([{}, {}, { idempotency_key: "own" }]);

  const { data: receipts } = await publish(product.admin, options);
  expect(receipts).toMatchObject(first.map(({ id }) => ({ id, status: "duplicate" })));
  expect(await stored()).toHaveLength(3);

  const { data: others } = await publish((await newKey(product, tenant.id, ["publish"])).api, options);
  expect(others.map(({ status }) => status)).toEqual(["accepted", "accepted", "duplicate"]);
});

test("the retry gets the secrets and the exact filter that were committed", async () => {
  const { make, tenant, loseCommit } = await setUp();
  const throughLoss = async (call) => call(product.admin, await loseCommit(call));
  const fields = { tenant: tenant.id, url: make.url, event_types: [] };
  const { id, secret } = await throughLoss((api, options) => api.endpoints.create(fields, options));
  expect((await product.admin.endpoints.secret({ id })).secret).toBe(secret);
  const rotated = await throughLoss((api, options) => api.endpoints.rotateSecret({ id }, options));
  expect(await product.admin.endpoints.secret({ id })).toEqual(rotated);

  const filter = new RawJson('{"data.id":820982911946154508}');
  const subscription = await throughLoss((api, options) =>
    api.subscriptions.create({ id, event_type: "a", filter }, options),
  );
  expect(subscription.filter.text).toBe(filter.text);

  const { key } = await throughLoss((api, options) =>
    api.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] }, options),
  );
  expect((await product.clientFor(key).endpoints.list({})).data).toMatchObject([{ id }]);
});

test("the key of an unacknowledged commit cannot be used with another body", async () => {
  const { tenant, loseCommit } = await setUp();
  const create = (name) => (api, options) =>
    api.apiKeys.create({ name, tenant: tenant.id, scopes: ["read"] }, options);
  const options = await loseCommit(create("first"));
  expect((await refusal(create("second")(product.admin, options))).code).toBe("idempotency_conflict");
  expect((await create("first")(product.admin, options)).name).toBe("first");
});

test.each([
  ["would be made again", "apiKeys.create", (name) => ({ name, tenant: null, scopes: ["read"] })],
  ["would be rejected", "users.invite", (name) => ({ tenant: name, email: newEmail(), role: "viewer" })],
])(
  "a request that outlives its lock and %s gets the response of its retry",
  async (_case, name, fieldsFor) => {
    const { proxy, proxied, tenant } = await setUp();
    const [[group, member], fields] = [name.split("."), fieldsFor(tenant.id)];
    const call = (api) => api[group][member](fields, { idempotencyKey: tenant.id });
    const before = await auditEntries();
    const stalls = [proxy.hold(/BEGIN/), proxy.hold(/UPDATE kept_replies/)];
    // On a slow machine it gives up on Postgres meanwhile, and is sent again.
    const late = call(proxied).catch((error) => (error.code === "unavailable" ? call(proxied) : error));
    await stalls[0].reached;
    await expireLocks();
    const made = await call(product.admin);
    for (const stall of stalls) stall.release();
    expect(await late).toEqual(made);
    expect(await auditEntries()).toBe(before + 1);
  },
);

test("a request whose key has passed to another body changes nothing", async () => {
  const { proxy, proxied, tenant } = await setUp();
  const create = (api, name) =>
    api.apiKeys.create({ name, tenant: tenant.id, scopes: ["read"] }, { idempotencyKey: tenant.id });
  const stalls = [proxy.hold(/BEGIN/), proxy.hold(/UPDATE kept_replies/)];
  const first = refusal(create(proxied, "first"));
  await stalls[0].reached;
  await expireLocks();
  const second = await create(product.admin, "second");
  for (const stall of stalls) stall.release();
  await first;

  expect((await refusal(create(product.admin, "first"))).code).toBe("idempotency_conflict");
  expect(await create(product.admin, "second")).toEqual(second);
  expect((await product.admin.apiKeys.list({ tenant: tenant.id })).data).toMatchObject([{ id: second.id }]);
});

test("a result that version 0.1.0 committed without its response is returned to the retry", async () => {
  const tenant = await product.newTenant();
  const create = () =>
    product.admin.apiKeys.create(
      { name: "k", tenant: tenant.id, scopes: ["read"] },
      { idempotencyKey: tenant.id },
    );
  const first = await create();
  const [{ id }] = await product.sql("SELECT id FROM kept_replies ORDER BY expires_at DESC LIMIT 1");
  const legacyId = hash("sha256", `${id.toString("hex")}/v1/api-keys`);
  const result = new Vault(product.hookhaul.settings.HOOKHAUL_SECRET).encrypt(
    JSON.stringify(first),
    legacyId,
  );
  await product.sql("UPDATE kept_replies SET id = decode($1, 'hex'), reply = $2 WHERE id = $3", [
    legacyId,
    result,
    id,
  ]);
  expect(await create()).toEqual(first);
});

test("a late retry does not make a result last longer", async () => {
  const { tenant, loseCommit } = await setUp();
  const create = (api, options) =>
    api.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] }, options);
  const age = (by) => product.sql("UPDATE kept_replies SET expires_at = expires_at - $1::interval", [by]);
  const options = await loseCommit(create);
  await age("23 hours");
  const first = await create(product.admin, options);
  expect(await create(product.admin, options)).toEqual(first);
  await age("61 minutes");
  expect((await create(product.admin, options)).id).not.toBe(first.id);
});

test("Svix's client, which retries by itself, makes each change once and gets its response", async () => {
  const { proxy, web, make } = await setUp();
  const svix = new Svix(product.hookhaul.adminKey, { serverUrl: web.url });
  const throughLoss = async (call, statement = /COMMIT/) =>
    (await Promise.all([proxy.loseAnswer(statement), call()]))[1];
  const name = crypto.randomUUID();
  const app = await throughLoss(() => svix.application.create({ name }));
  expect(await product.sql("SELECT external_id FROM tenants WHERE name = $1", [name])).toEqual([
    { external_id: app.id },
  ]);
  const endpoint = await throughLoss(() => svix.endpoint.create(app.id, { url: make.url, uid: "main" }));
  expect((await svix.endpoint.list(app.id)).data).toEqual([endpoint]);
  const type = await throughLoss(() => svix.eventType.create({ name, description: "" }));
  expect(await svix.eventType.get(name)).toEqual(type);
  const message = await throughLoss(
    () => svix.message.create(app.id, { eventType: name, payload: {}, eventId: "once" }),
    /INSERT INTO events/,
  );
  expect((await svix.message.list(app.id)).data).toEqual([message]);
  const task = await throughLoss(() =>
    svix.endpoint.recover(app.id, "main", { since: new Date("2020-01-01") }),
  );
  expect((await product.admin.replays.list({ tenant: app.id })).data).toMatchObject([{ id: task.id }]);
  expect(task.task).toBe("endpoint.recover");
  const { url, token } = await throughLoss(() => svix.authentication.appPortalAccess(app.id, {}));
  expect(url).toContain(`#token=${token}`);
});
