import { describe, expect, test } from "vitest";
import { portalUrlOf } from "@/lib/features/tenants/portal-url";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { createClient } from "@/sdk";
import { terminalFor } from "@/tests/cli/support";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { newUser, tokenOf } from "@/tests/support/users";

const product = useSharedProduct();

const clientOf = (key) => createClient({ url: product.hookhaul.url, key, retries: 0 });
const linkTo = ({ id }, fields) => product.admin.tenants.createPortalLink({ id, ...fields });
const viaLink = async (tenant, fields) => clientOf(tokenOf(await linkTo(tenant, fields)));
const statusOf = (call) =>
  call.then(
    () => 200,
    ({ status }) => status,
  );
const pullKeyFor = (api, { id }) => api.apiKeys.create({ name: "laptop", scopes: ["pull"], endpoint_id: id });

test("the audit log names the user of a link, and a signed-in creator too", async () => {
  const tenant = await product.newTenant();
  const owner = await newUser(product, "owner", tenant);
  const user = { id: "u_42", name: "Ana Ruiz" };
  const ofOwner = await owner.call("POST", `/v1/tenants/${tenant.id}/portal-links`, { user });
  const apis = [
    await viaLink(tenant, { user }),
    await viaLink(tenant, { user: { id: "u_43" } }),
    clientOf(tokenOf(ofOwner.json)),
  ];
  for (const api of apis) await api.endpoints.create({ kind: "pull", event_types: ["*"] });

  const log = async (action) => (await apis[0].auditLog.list({ action })).data.reverse();
  expect((await log("endpoint.created")).map(({ actor }) => actor.name)).toEqual([
    "Ana Ruiz (u_42)",
    "u_43",
    `Portal link of ${owner.email} for Ana Ruiz (u_42)`,
  ]);
  expect((await log("portal_link.created")).map(({ detail }) => detail.user)).toEqual([
    user,
    user,
    { id: "u_43" },
  ]);
  await expect(linkTo(tenant, { user: { name: "No id" } })).rejects.toThrow("user.id");
});

test("a link opens at a page of the portal, and nowhere else", async () => {
  const tenant = await product.newTenant();
  const pageOf = async (path) =>
    (await linkTo(tenant, { path })).url.replace(product.hookhaul.url, "").split("#")[0];
  expect(
    await Promise.all([undefined, "/", "/portal", "/endpoints", "/portal/events?q=a b"].map(pageOf)),
  ).toEqual(["/portal", "/portal", "/portal", "/portal/endpoints", "/portal/events?q=a%20b"]);
  for (const path of [
    "",
    "endpoints",
    "//example.com",
    "https://example.com",
    "/../admin",
    "/%2e%2e/admin",
    "/a#b",
  ])
    await expect(pageOf(path), path).rejects.toThrow("path: Give a page of the portal");
});

test("a link reports how long it has left", async () => {
  const api = await viaLink(await product.newTenant(), { expires_in_s: 600 });
  const { expires_in_s } = await api.me.get();
  expect(expires_in_s).toBeGreaterThan(500);
  expect(expires_in_s).toBeLessThanOrEqual(600);
  expect((await product.admin.me.get()).expires_in_s).toBeNull();
});

describe("a member link's pull key", () => {
  test("outlives the link, runs `hookhaul listen`, and ends with the endpoint", async () => {
    const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
    const link = await viaLink(tenant);
    const endpoint = await link.endpoints.create({ kind: "pull", event_types: ["*"] });
    const { key } = await pullKeyFor(link, endpoint);
    await product.sql("DELETE FROM portal_links WHERE id = $1", [(await link.me.get()).id.slice(4)]);

    const terminal = terminalFor(product, { HOOKHAUL_KEY: key });
    const listening = terminal.start("listen", "--endpoint", endpoint.id, "--forward-to", receiver.url);
    await tenant.publish();
    (await receiver.received(1))[0].verify(endpoint.secret);
    expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
    expect((await listening.ctrlC()).code).toBe(0);

    const other = await tenant.endpoint({}, { kind: "pull" });
    expect(await terminal.run("listen", "--endpoint", other.id)).toMatchObject({
      code: 1,
      stderr: expect.not.stringContaining("Listening"),
    });
    expect((await terminal.run("listen", "--endpoint", endpoint.id, "--types", "a")).code).toBe(2);
    expect(await statusOf(pullKeyFor(clientOf(key), endpoint))).toBe(403);
    expect(await statusOf(clientOf(key).apiKeys.list({ endpoint_id: endpoint.id }))).toBe(403);

    await product.admin.endpoints.delete({ id: endpoint.id });
    await expect.poll(() => statusOf(clientOf(key).me.get())).toBe(401);
  });

  test("is the only kind of key that a link can create, list or revoke", async () => {
    const [tenant, stranger] = await Promise.all([product.newTenant(), product.newTenant()]);
    const [link, viewer, strangersLink] = [
      await viaLink(tenant),
      await viaLink(tenant, { role: "viewer" }),
      await viaLink(stranger),
    ];
    const [pulled, other] = [
      await tenant.endpoint({}, { kind: "pull" }),
      await tenant.endpoint({}, { kind: "pull" }),
    ];
    const pushed = await tenant.endpoint(await startReceiver());
    const ordinary = await product.admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] });
    const { id, key } = await pullKeyFor(link, pulled);
    await pullKeyFor(link, other);
    const endpoint_id = pulled.id;

    const refused = [
      [403, link.apiKeys.create({ name: "k", scopes: ["read"] })],
      [422, link.apiKeys.create({ name: "k", scopes: ["pull", "manage"], endpoint_id })],
      [422, pullKeyFor(link, pushed)],
      [403, link.apiKeys.list()],
      [403, link.apiKeys.delete({ id: ordinary.id })],
      [403, pullKeyFor(viewer, pulled)],
      [403, viewer.apiKeys.delete({ id })],
      [404, pullKeyFor(strangersLink, pulled)],
      [404, strangersLink.apiKeys.delete({ id })],
    ];
    expect(await Promise.all(refused.map(([, call]) => statusOf(call)))).toEqual(
      refused.map(([status]) => status),
    );
    expect((await strangersLink.apiKeys.list({ endpoint_id })).data).toEqual([]);
    expect((await link.apiKeys.list({ endpoint_id })).data).toMatchObject([{ id }]);

    await link.apiKeys.delete({ id });
    await expect.poll(() => statusOf(clientOf(key).me.get())).toBe(401);
  });
});

test("a request from a page that was opened for another user is refused", async () => {
  const [first, second] = await Promise.all([product.newTenant(), product.newTenant()]);
  const [ana, ben] = [await newUser(product, "owner", first), await newUser(product, "owner", second)];
  const create = ({ id }) =>
    product.request("POST", "/v1/endpoints", {
      key: null,
      headers: { ...ben.headers(), "hookhaul-user": id },
      body: { kind: "pull", event_types: ["*"] },
    });
  expect(await create(ana)).toMatchObject({
    status: 403,
    json: { detail: expect.stringMatching(/another account/) },
  });
  expect((await product.admin.endpoints.list({ tenant: second.id })).data).toEqual([]);
  expect((await create(ben)).status).toBe(201);
});

test("pages have a request limit of their own", async () => {
  const tenant = await product.newTenant({ limits: { requests_per_second: 1 } });
  const { key } = await product.admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] });
  const [user, link] = [await newUser(product, "viewer", tenant), tokenOf(await linkTo(tenant))];
  const policyOf = async (options) =>
    (await product.request("GET", "/v1/me", options)).headers.get("ratelimit-policy");

  await Promise.all(Array.from({ length: 110 }, () => policyOf({ key })));
  expect((await user.me()).status).toBe(200);
  expect([await policyOf({ key }), await policyOf({ key: link })]).toEqual([
    '"requests_per_second";q=1;w=1',
    '"requests_per_second";q=100;w=1',
  ]);
});

describe("HOOKHAUL_PORTAL_URL", () => {
  const path = "/portal/endpoints/ep_1?tab=signing";

  test.each([
    [undefined, "https://hooks.test/portal/endpoints/ep_1?tab=signing"],
    ["https://app.test/webhooks", "https://app.test/webhooks"],
    [
      "https://app.test/{tenant}?page={path}",
      "https://app.test/a%3Ab?page=%2Fendpoints%2Fep_1%3Ftab%3Dsigning",
    ],
    ["https://app.test/{tenant}{path}", "https://app.test/a%3Ab/endpoints/ep_1?tab=signing"],
    [
      "https://app.test/hooks/{path}?org={tenant}",
      "https://app.test/hooks/endpoints/ep_1?tab=signing&org=a%3Ab",
    ],
    ["https://app.test/#/hooks{path}", "https://app.test/#/hooks/endpoints/ep_1?tab=signing"],
  ])("%s", (given, expected) => {
    const portalUrl = parseEnvironment({ HOOKHAUL_PORTAL_URL: given }).HOOKHAUL_PORTAL_URL;
    expect(portalUrlOf({ portalUrl, publicUrl: "https://hooks.test" }, "a:b", path)).toBe(expected);
  });

  test.each(["app.test/{path}", "https://app.test/{org}"])("%s is rejected", (given) => {
    expect(() => parseEnvironment({ HOOKHAUL_PORTAL_URL: given })).toThrow("{tenant} and {path}");
  });
});

test("a retry with a renewed link takes effect once, and no other user's or tenant's link gets its response", async () => {
  const [tenant, other] = [await product.newTenant(), await product.newTenant()];
  const create = async (tenant, id, role) =>
    (await viaLink(tenant, { user: { id }, role })).endpoints.create(
      { kind: "pull", event_types: ["*"] },
      { idempotencyKey: "same" },
    );
  const first = await create(tenant, "ana");
  expect(await create(tenant, "ana")).toEqual(first);
  expect((await create(tenant, "ben")).id).not.toBe(first.id);
  expect((await create(other, "ana")).id).not.toBe(first.id);
  expect(await statusOf(create(tenant, "ana", "viewer"))).toBe(403);
});
