import { Svix } from "svix";
import { expect, test } from "vitest";
import { MASK } from "@/lib/contract/limits";
import { newOutbox, newSource } from "@/tests/sources/support";
import { startReceiver, useProduct } from "@/tests/support";
import { waitForTask } from "@/tests/support/history";

const product = useProduct({ env: { HOOKHAUL_NOTICE_TENANT: "operations" } });

/** Oldest first. */
async function changesOf(target_id) {
  const { data } = await product.admin.auditLog.list({ target_id });
  return data.reverse().map(({ changes }) => changes);
}

async function expectNoneStored(secret) {
  const rows = await product.sql(
    "SELECT a::text FROM audit_entries a UNION ALL SELECT n::text FROM notices n",
  );
  expect(JSON.stringify(rows)).not.toContain(secret);
}

test("an endpoint's entries have old and new values, and no secret", async () => {
  const { endpoints, subscriptions } = product.admin;
  const tenant = await product.newTenant();
  const secretsOf = (n) => ({
    url: `http://user:hunter${n}@127.0.0.1:9/hunter${n}-in-a-long-path-segment?token=hunter${n}`,
    config: { headers: { "x-api-key": `hunter${n}` } },
  });
  const { id, secret } = await tenant.endpoint({}, secretsOf(1));
  await endpoints.update({ id, ...secretsOf(2) });
  await endpoints.update({
    id,
    description: "Orders",
    event_types: ["order.*"],
    config: { timeout_ms: 5000 },
  });
  const oauth2 = {
    token_url: "http://127.0.0.1:9/token?key=hunter3",
    client_id: "app",
    client_secret: "hunter3",
  };
  await endpoints.update({ id, url: "http://127.0.0.1:9/", config: { oauth2, headers: null } });
  const rotated = await endpoints.rotateSecret({ id });
  await endpoints.pause({ id });
  await subscriptions.create({ id, event_type: "user.*" });
  await endpoints.secret({ id });
  await endpoints.delete({ id });

  const [created, resecured, edited, authorized, ...rest] = await changesOf(id);
  const url = `http://127.0.0.1:9/${MASK}?token=${MASK}`;
  const [set, replaced] = [
    { from: null, to: MASK },
    { from: MASK, to: MASK },
  ];
  expect(created).toMatchObject({
    url: { from: null, to: url },
    url_credentials: set,
    "config.headers.x-api-key": set,
  });
  expect(created["config.timeout_ms"]).toBeUndefined();
  expect(resecured).toEqual({
    url: { from: url, to: url },
    url_credentials: replaced,
    "config.headers.x-api-key": replaced,
  });
  expect(edited).toEqual({
    description: { from: null, to: "Orders" },
    event_types: { from: ["*"], to: ["order.*"] },
    "config.timeout_ms": { from: 15_000, to: 5000 },
  });
  expect(authorized).toMatchObject({
    "config.headers.x-api-key": { from: MASK, to: null },
    "config.oauth2.client_id": { from: null, to: "app" },
    "config.oauth2.client_secret": set,
    "config.oauth2.token_url": { from: null, to: `http://127.0.0.1:9/token?key=${MASK}` },
  });
  expect(rest).toEqual([
    { signing_secrets: replaced },
    { paused: { from: false, to: true }, status: { from: "active", to: "paused" } },
    { event_types: { from: ["order.*"], to: ["order.*", "user.*"] } },
    {},
    expect.objectContaining({
      description: { from: "Orders", to: null },
      "config.timeout_ms": { from: 5000, to: null },
    }),
  ]);
  for (const each of ["hunter", secret, rotated.secret]) await expectNoneStored(each);
});

test("a source's entries have its settings, and no credential", async () => {
  const { settings } = await newOutbox();
  const url = new URL(settings.url);
  url.password ||= "source-password";
  const { name } = await newSource(product, { ...settings, url: url.href });
  await product.admin.sources.put({ name, ...settings, url: url.href, create_tenants: true });
  await product.admin.sources.pause({ name });

  const [created, ...rest] = await changesOf(name);
  expect(created.url).toEqual({ from: null, to: expect.stringContaining(`:${MASK}@${url.host}`) });
  expect(rest).toEqual([
    { create_tenants: { from: false, to: true } },
    { paused: { from: false, to: true } },
  ]);
  await expectNoneStored(`:${url.password}@`);
});

test("the entries of tenants, pools and event types have old and new values", async () => {
  const { tenants, pools, eventTypes } = product.admin;
  const { id } = await product.newTenant();
  const { limits } = await tenants.get({ id });
  await tenants.update({ id, name: "Acme", limits: { endpoints: 3 } });
  expect((await changesOf(id))[1]).toEqual({
    name: { from: "Test", to: "Acme" },
    "limits.endpoints": { from: limits.endpoints, to: 3 },
  });

  for (const fallback of ["default", null]) await pools.put({ name: "eu", fallback });
  expect(await changesOf("eu")).toEqual([
    { fallback: { from: null, to: "default" } },
    { fallback: { from: "default", to: null } },
  ]);

  const name = "invoice.paid";
  await eventTypes.put({ name, description: "Old" });
  await eventTypes.put({ name, description: "New", example: "x".repeat(20_000) });
  expect((await changesOf(name))[1]).toEqual({
    description: { from: "Old", to: "New" },
    example: { from: null, to: `"${"x".repeat(9999)}…` },
  });
});

test("the notice tenant gets the endpoint changes of either API in order, and none of its own", async () => {
  const { endpoints, replays, notices } = product.admin;
  const receiver = await startReceiver();
  const operations = await product.admin.tenants.put({ id: "operations", name: "Operations" });
  const own = await endpoints.create({
    tenant: operations.id,
    url: receiver.url,
    event_types: ["endpoint.*"],
  });
  await endpoints.update({ id: own.id, description: "Changed" });
  const tenant = await product.newTenant({ notification_emails: ["ops@example.com"] });
  const svix = new Svix(product.hookhaul.adminKey, { serverUrl: product.hookhaul.url }).endpoint;

  const url = "http://127.0.0.1:9/?token=hunter4";
  const { id } = await svix.create(tenant.id, { url, uid: "main" });
  await endpoints.update({ id, description: "Orders", config: { headers: { "x-api-key": "hunter4" } } });
  await endpoints.update({ id, description: "Orders" });
  await endpoints.secret({ id });
  await svix.patch(tenant.id, id, { disabled: true });
  await waitForTask(
    product,
    await replays.create({ tenant: tenant.id, endpoint_id: id, since: own.created_at, resume: true }),
  );
  await svix.delete(tenant.id, id);

  const eventsOf = (endpointId) =>
    receiver.requests.map(({ json }) => json).filter(({ data }) => data.endpoint_id === endpointId);
  await expect.poll(() => eventsOf(id).at(-1)?.type).toBe("endpoint.deleted");
  expect(eventsOf(id).map(({ type, data }) => [type, data.status, data.changed])).toEqual([
    ["endpoint.created", "active", undefined],
    ["endpoint.updated", "active", ["description", "config.headers.x-api-key"]],
    ["endpoint.updated", "disabled", ["status"]],
    ["endpoint.updated", "paused", ["status", "paused"]],
    ["endpoint.updated", "active", ["status", "paused"]],
    ["endpoint.deleted", "active", undefined],
  ]);
  expect(eventsOf(id).at(-1).data).toEqual({
    tenant: tenant.id,
    endpoint_id: id,
    kind: "push",
    url: `http://127.0.0.1:9/?token=${MASK}`,
    description: "Orders",
    status: "active",
    event_types: ["*"],
    uid: "main",
    created_at: expect.any(String),
  });
  expect(JSON.stringify(receiver.requests.map(({ json }) => json))).not.toContain("hunter");
  expect((await product.admin.events.list({ ordering_key: own.id })).data).toEqual([]);
  expect((await notices.list()).data).toEqual([]);
  expect(await product.sql("SELECT FROM notices WHERE mailed_at IS NULL")).toEqual([]);
});
