import { randomBytes, scryptSync } from "node:crypto";
import { hostname } from "node:os";
import { describe, expect, test } from "vitest";
import { expectInvalid, newKey, outcomes, refusal, times } from "@/tests/api/helpers";
import { startReceiver, useProduct } from "@/tests/support";
import { newUser, PASSWORD, tokenOf, cookieClient } from "@/tests/support/users";

const MASK = "********";
const BRAND = "Example Pay";
const NO_RETRIES = { retry_policy: { schedule_ms: [] } };

const product = useProduct({
  env: { HOOKHAUL_BRAND_NAME: BRAND, HOOKHAUL_TRUSTED_PROXIES: "127.0.0.0/8", HOOKHAUL_LOG_LEVEL: "debug" },
});

const random = (bytes) => randomBytes(bytes).toString("hex");
const portalOf = async (user, tenant, fields) =>
  product.clientFor(tokenOf((await user.call("POST", `/v1/tenants/${tenant.id}/portal-links`, fields)).json));

describe("a credential in a URL", () => {
  test("shows only to those who may read secrets, even when the receiver repeats it", async () => {
    const [inPath, inQuery, inRedirect, inTokenUrl] = [random(12), random(4), random(12), random(12)];
    const secrets = new RegExp([inPath, inQuery, inRedirect, inTokenUrl].join("|"));
    const receiver = await startReceiver(({ target }) => ({
      status: 301,
      headers: { location: `https://example.com/${inRedirect}${target}` },
      body: `Cannot POST ${target}`,
    }));
    const [url, masked] = [`/${inPath}?token=${inQuery}`, `/${MASK}?token=${MASK}`].map(
      (end) => receiver.url + end,
    );
    const tenant = await product.newTenant();
    const { id } = await tenant.endpoint({ url }, { config: NO_RETRIES });
    const event = await tenant.publish();
    const [delivery] = await tenant.settled();
    const unverified = await tenant.endpoint({ url }, { verify_url: true });
    const oauth2 = {
      token_url: `${receiver.url}?code=${inTokenUrl}`,
      client_id: "a",
      client_secret: "secret",
    };
    await tenant.endpoint(receiver, { config: { oauth2 } });
    await product.admin.endpoints.delete({ id: (await tenant.endpoint({ url })).id });

    const paths = [
      `/v1/endpoints/${id}`,
      `/v1/endpoints/${unverified.id}`,
      `/v1/endpoints?tenant=${tenant.id}`,
      `/v1/deliveries/${delivery.id}`,
      `/v1/events/${event.id}/routing`,
      `/v1/dead-letters/export?tenant=${tenant.id}`,
      `/v1/endpoint-health?tenant=${tenant.id}`,
    ];
    const [reader, manager, support] = [
      await newKey(product, tenant.id, ["read"]),
      await newKey(product, tenant.id),
      await newUser(product, "support"),
    ];
    for (const path of paths) {
      expect((await product.request("GET", path, manager)).text, path).toContain(url);
      for (const { json } of [await product.request("GET", path, reader), await support.call("GET", path)]) {
        expect(JSON.stringify(json), path).toContain(masked);
        expect(JSON.stringify(json), path).not.toMatch(secrets);
      }
    }
    expect((await reader.api.deliveries.get({ id: delivery.id })).attempts).toMatchObject([
      {
        response_body: `Cannot POST /hooks/${MASK}?token=${MASK}`,
        response_headers: { location: `https://example.com/${MASK}/hooks/${MASK}?token=${MASK}` },
      },
    ]);

    const labels = async (api, q) => (await api.stats.search({ q })).data.map(({ label }) => label);
    const monitor = (await newKey(product, null, ["read"])).api;
    expect(await labels(product.admin, inPath.slice(0, 10))).toEqual([url, url]);
    expect(await labels(monitor, inPath.slice(0, 10))).toEqual([]);
    expect(await labels(monitor, id)).toEqual([masked]);
    for (const q of [url, masked]) expect(await labels(monitor, q)).toEqual([masked, masked]);
    expect(await labels(monitor, `${receiver.url}/`)).toEqual([receiver.url, masked, masked]);

    const stored = JSON.stringify(
      await product.sql("SELECT detail FROM audit_entries UNION ALL SELECT detail::json FROM notices"),
    );
    expect(stored).toContain(masked);
    expect(stored + product.hookhaul.logs()).not.toMatch(secrets);
  });

  test("is masked in an audit entry that was stored whole", async () => {
    const tenant = await product.newTenant();
    const { id } = await tenant.endpoint(await startReceiver());
    const detail = { url: "https://example.com/?token=s3cret" };
    await product.sql("UPDATE audit_entries SET detail = $1 WHERE target_id = $2", [detail, id]);
    const { api } = await newKey(product, tenant.id, ["read"]);
    expect((await api.auditLog.list({ target_id: id })).data).toMatchObject([
      { detail: { url: `https://example.com/?token=${MASK}` } },
    ]);
  });

  test("survives being sent back masked, and a mask is never saved", async () => {
    const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
    const url = `${receiver.url}/${random(12)}?token=abc`;
    const oauth2 = { token_url: `${receiver.url}?code=abc`, client_id: "a", client_secret: "secret" };
    const { id } = await tenant.endpoint({ url }, { config: { oauth2 } });
    const shown = await (await newKey(product, tenant.id, ["read"])).api.endpoints.get({ id });
    const { update } = product.admin.endpoints;
    expect(await update({ ...shown, description: "Edited" })).toMatchObject({
      url,
      description: "Edited",
      config: { oauth2: { token_url: oauth2.token_url } },
    });
    for (const edited of [`${shown.url}&v=2`, shown.url.replaceAll("*", "%2A")]) {
      await expectInvalid(update({ id, url: edited }), "url", /full URL/);
    }
    await expectInvalid(tenant.endpoint(shown), "url", /full URL/);
  });
});

test("hidden header values and the password must be given again for another origin", async () => {
  const [tenant, first, second] = [await product.newTenant(), await startReceiver(), await startReceiver()];
  const withPassword = ({ url }, password) => url.replace("://", `://ana:${password}@`);
  const config = { headers: { "X-Key": "old key", "X-Other": "other" } };
  const { id } = await tenant.endpoint({ url: withPassword(first, "old") }, { config });
  const update = (url, headers) => product.admin.endpoints.update({ id, url, config: { headers } });

  await update(`${withPassword(first, MASK)}/v2`);
  expect((await refusal(update(second.url))).errors.map(({ field }) => field)).toEqual([
    "config.headers.X-Key",
    "config.headers.X-Other",
  ]);
  await expectInvalid(
    update(second.url, { "x-key": MASK, "X-Other": null }),
    "config.headers.x-key",
    /origin/,
  );
  const headers = { "x-key": "new key", "X-Other": null };
  await expectInvalid(update(withPassword(second, MASK), headers), "url", /origin/);

  await product.admin.endpoints.update({ id, kind: "pull" });
  await expectInvalid(
    product.admin.endpoints.update({
      id,
      kind: "push",
      url: second.url,
      config: { headers: { "X-Other": null } },
    }),
    "config.headers.X-Key",
  );
  const back = await product.admin.endpoints.update({
    id,
    kind: "push",
    url: `${withPassword(first, MASK)}/v2`,
  });
  expect(back.kind).toBe("push");

  await update(withPassword(second, "new"), headers);
  await product.admin.endpoints.test({ id });
  expect(second.requests).toMatchObject([
    { headers: { "x-key": "new key", authorization: `Basic ${btoa("ana:new")}` } },
  ]);
});

describe("a pull key", () => {
  const pullEndpoint = (tenant) => tenant.endpoint({}, { kind: "pull" });

  test("pulls and acknowledges for its endpoint only, and ends with that endpoint", async () => {
    const tenant = await product.newTenant();
    const [{ id }, other] = [await pullEndpoint(tenant), await pullEndpoint(tenant)];
    const owner = (await newKey(product, tenant.id)).api;
    const created = await owner.apiKeys.create({ name: "receiver", scopes: ["pull"], endpoint_id: id });
    expect(created).toMatchObject({ tenant: tenant.id, scopes: ["pull"], endpoint_id: id });
    const api = product.clientFor(created.key);
    expect((await api.me.get()).permissions).toEqual(["identify", "pull"]);

    await tenant.publish();
    const { data } = await api.endpoints.pull({ id, wait_s: 10 });
    const delivery_ids = [data[0].delivery_id];
    expect((await refusal(api.endpoints.pull({ id: other.id }))).status).toBe(404);
    expect((await refusal(api.endpoints.ack({ id: other.id, delivery_ids }))).status).toBe(404);
    expect((await api.endpoints.ack({ id, delivery_ids })).acknowledged).toEqual(delivery_ids);

    await owner.endpoints.delete({ id });
    await expect.poll(async () => (await product.request("GET", "/v1/me", created)).status).toBe(401);
  });

  test("needs one endpoint of its tenant, and no other scope", async () => {
    const [tenant, stranger] = [await product.newTenant(), await product.newTenant()];
    const { id: endpoint_id } = await pullEndpoint(tenant);
    const create = (fields, api = product.admin) =>
      api.apiKeys.create({ name: "receiver", scopes: ["pull"], endpoint_id, ...fields });
    expect((await create()).tenant).toBe(tenant.id);
    await expectInvalid(create({ tenant: tenant.id, endpoint_id: undefined }), "endpoint_id");
    await expectInvalid(create({ scopes: ["read"] }), "endpoint_id");
    await expectInvalid(create({ scopes: ["read", "pull"] }), "scopes");
    await expectInvalid(create({ tenant: null }), "tenant");
    await expectInvalid(create({ tenant: stranger.id }), "endpoint_id", /another tenant/);
    expect((await refusal(create({}, (await newKey(product, stranger.id)).api))).status).toBe(404);
  });
});

describe("a tenant", () => {
  test("sees an opaque worker id, where an admin sees the host and process", async () => {
    const tenant = await product.newTenant();
    const { id } = await tenant.endpoint(await startReceiver());
    const { api } = await newKey(product, tenant.id);
    await tenant.publishMany(2);
    const deliveries = await tenant.settled();
    const workers = (client) =>
      Promise.all(
        deliveries.map(async ({ id }) => (await client.deliveries.get({ id })).attempts[0].worker_id),
      );
    expect(await workers(product.admin)).toContain(`${hostname()}:${product.hookhaul.workers[0].pid}`);
    const [first, second] = await workers(api);
    expect(second).toBe(first);
    for (const seen of [first, (await api.endpoints.test({ id })).worker_id])
      expect(seen).toMatch(/^wrk_[0-9a-f]{16}$/);
  });

  test("sees the brand in the audit log in place of the operator's keys and staff", async () => {
    const tenant = await product.newTenant();
    const [own, operator, admin] = [
      await newKey(product, tenant.id),
      await newKey(product, null),
      await newUser(product, "admin"),
    ];
    const customer = product.clientFor(
      tokenOf(await product.admin.tenants.createPortalLink({ id: tenant.id })),
    );
    for (const [n, api] of [own.api, customer, operator.api, await portalOf(admin, tenant)].entries()) {
      await api.tenants.update({ id: tenant.id, name: `Name ${n}` });
    }
    const names = async (api, filter) =>
      (await api.auditLog.list({ tenant: tenant.id, action: "tenant.updated", ...filter })).data.map(
        ({ actor }) => actor.name,
      );
    expect(await names(own.api)).toEqual([BRAND, BRAND, "Portal link", "test"]);
    expect(await names(product.admin)).toEqual([
      `Portal link of ${admin.email}`,
      "test",
      "Portal link",
      "test",
    ]);
    expect(await names(own.api, { actor_id: "operator" })).toEqual([BRAND, BRAND]);
    expect(await names(own.api, { actor_id: operator.id })).toEqual([]);
    expect(JSON.stringify(await own.api.auditLog.list())).not.toMatch(
      new RegExp(`HOOKHAUL_ADMIN_KEY|${admin.email}|${admin.id}|${operator.id}`),
    );
  });

  test("cannot use up the rate limit or the number of publish keys", async () => {
    const tenant = await product.newTenant({ limits: { requests_per_second: 3 } });
    const own = await newKey(product, tenant.id, ["read"]);
    await product.sql(
      `INSERT INTO api_keys (id, tenant_id, name, scopes, hash, hint)
       SELECT gen_random_uuid(), id, 'filler', '{read}', sha256(gen_random_uuid()::text::bytea), 'none'
       FROM tenants, generate_series(1, 99) WHERE external_id = $1`,
      [tenant.id],
    );
    expect((await refusal(newKey(product, tenant.id, ["read"]))).code).toBe("limit_reached");
    const { key } = await newKey(product, tenant.id, ["publish"]);

    await expect.poll(() => outcomes(20, () => own.api.endpoints.list())).toHaveProperty("rate_limited");
    const { status, headers } = await product.request("POST", "/v1/events", {
      key,
      body: { type: "a", data: 1 },
    });
    expect([status, headers.get("ratelimit")]).toEqual([202, '"requests_per_second";r=2;t=1']);
  });
});

test("a portal link that a user made ends with that session, and not with another", async () => {
  const tenant = await product.newTenant();
  const [admin, elsewhere] = [await newUser(product, "admin"), cookieClient(product)];
  await elsewhere.signIn(admin.email);
  const [tab, otherTab] = [
    await portalOf(admin, tenant),
    await portalOf(elsewhere, tenant, { expires_in_s: 30 * 86_400 }),
  ];
  await tab.me.get();
  await admin.auth("signout");
  expect((await refusal(tab.me.get())).status).toBe(401);
  await otherTab.me.get();
  const links =
    "SELECT l.expires_at = s.expires_at AS capped FROM portal_links l JOIN sessions s ON s.hash = session_hash WHERE made_by = $1";
  expect(await product.sql(links, [admin.id])).toEqual([{ capped: true }]);
});

test("an account's lockout does not apply to the addresses that have signed in to that account", async () => {
  const from = (n) => cookieClient(product, { headers: { "x-forwarded-for": `192.0.2.${n}` } });
  const invite = (fields) => product.admin.users.invite({ email: "usual@example.com", ...fields });
  const admin = await invite({ role: "admin" });
  const sameEmail = await invite({ role: "viewer", tenant: (await product.newTenant()).id });
  await from(1).accept(admin.link);
  await from(3).accept(sameEmail.link);
  // A stored hash includes its cost, and fifty attempts at the default cost would take ten seconds.
  for (const [{ id }, password] of [
    [admin, PASSWORD],
    [sameEmail, "another password"],
  ]) {
    const hash = `scrypt$2$1$1$salt$${scryptSync(password, "salt", 32, { N: 2, r: 1, p: 1 }).toString("base64url")}`;
    await product.sql("UPDATE users SET password_hash = $1 WHERE id = $2", [hash, id.slice(4)]);
  }
  await from(2).signIn(admin.email);

  const failures = await times(50, (n) => from(10 + (n % 5)).signIn(admin.email, "wrong"));
  expect(new Set(failures.map(({ status }) => status))).toEqual(new Set([401]));
  const statuses = await times(4, async (n) => (await from(n + 1).signIn(admin.email)).status);
  expect(statuses).toEqual([200, 200, 401, 429]);
});
