import { Svix } from "svix";
import { expect, onTestFinished, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { startPostgresProxy, startReceiver, useProduct } from "@/tests/support";
import { refusal } from "./helpers";
import { makerFor, OPERATIONS, ROUTES } from "./routes";

const product = useProduct({ workers: 0 });

/** Events have keys of their own. */
const HARMFUL_TWICE = OPERATIONS.filter(
  ([name, { method, status }]) =>
    method === "POST" &&
    ([201, 202].includes(status) || name === "endpoints.rotateSecret") &&
    !name.startsWith("events."),
).map(([name]) => name);

/** A second web process, whose connections to Postgres the test can break. */
async function setUp() {
  const proxy = await startPostgresProxy(product.hookhaul.databaseUrl);
  const web = await product.hookhaul.startWeb({ DATABASE_URL: proxy.url });
  onTestFinished(() => web.signal("SIGKILL"));
  const tenant = await product.newTenant();
  const unlucky = product.clientFor(product.hookhaul.adminKey, web.url);
  /** Makes a call whose commit goes through unheard, and gives the options with which to repeat it. */
  async function loseCommit(call) {
    const options = { idempotencyKey: crypto.randomUUID() };
    const lost = proxy.loseAnswer(/COMMIT/);
    expect((await refusal(call(unlucky, options))).code).toBe("unavailable");
    await lost;
    return options;
  }
  const make = makerFor(product, tenant, await startReceiver());
  return { proxy, web, unlucky, tenant, make, loseCommit };
}

const auditEntries = async () => (await product.sql("SELECT count(*)::int FROM audit_entries"))[0].count;

test("a change whose commit was not heard of is made once, however it is repeated", async () => {
  const { make, loseCommit } = await setUp();
  expect(HARMFUL_TWICE).toContain("endpoints.create");
  for (const name of HARMFUL_TWICE) {
    const [group, member] = name.split(".");
    const fields = await ROUTES[name][1](make);
    const call = (api, options) => api[group][member](fields, options);
    const before = await auditEntries();
    const options = await loseCommit(call);
    expect(await auditEntries(), name).toBe(before + 1);
    expect(await call(product.admin, options), name).toEqual(await call(product.admin, options));
    expect(await auditEntries(), name).toBe(before + 1);
  }
});

test("the repeat gets the secrets and the exact filter that were committed", async () => {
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

test("the key of an unheard commit is taken, for another body too", async () => {
  const { tenant, loseCommit } = await setUp();
  const create = (name) => (api, options) =>
    api.apiKeys.create({ name, tenant: tenant.id, scopes: ["read"] }, options);
  const options = await loseCommit(create("first"));
  await expect
    .poll(() => product.sql("SELECT FROM kept_replies WHERE reply IS NULL AND expires_at > now()"))
    .toEqual([]);
  expect((await refusal(create("second")(product.admin, options))).code).toBe("idempotency_conflict");
  expect((await create("first")(product.admin, options)).name).toBe("first");
});

test("a request that outlives its claim is undone if its repeat was done meanwhile", async () => {
  const { proxy, unlucky, tenant } = await setUp();
  const options = { idempotencyKey: tenant.id };
  const create = (api) => api.apiKeys.create({ name: tenant.id, tenant: null, scopes: ["read"] }, options);
  const stall = proxy.hold(/BEGIN|UPDATE kept_replies/);
  const late = refusal(create(unlucky));
  await stall.reached;
  await product.sql("UPDATE kept_replies SET expires_at = now() - interval '1 s' WHERE reply IS NULL");
  await create(product.admin);
  stall.release();
  // On a slow machine it has given up on Postgres by then.
  expect(["conflict", "unavailable"]).toContain((await late).code);
  expect(await product.sql("SELECT id FROM api_keys WHERE name = $1", [tenant.id])).toHaveLength(1);
});

test("Svix's client, which repeats by itself, creates one application and one endpoint", async () => {
  const { proxy, web, make } = await setUp();
  const svix = new Svix(product.hookhaul.adminKey, { serverUrl: web.url });
  const throughLoss = async (call) => (await Promise.all([proxy.loseAnswer(/COMMIT/), call()]))[1];
  const name = crypto.randomUUID();
  const app = await throughLoss(() => svix.application.create({ name }));
  expect(await product.sql("SELECT external_id FROM tenants WHERE name = $1", [name])).toEqual([
    { external_id: app.id },
  ]);
  const { id } = await throughLoss(() => svix.endpoint.create(app.id, { url: make.url }));
  expect((await product.admin.endpoints.list({ tenant: app.id })).data).toMatchObject([{ id }]);
});
