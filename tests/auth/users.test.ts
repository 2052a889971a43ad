import { expect, test } from "vitest";
import { expectInvalid, newKey, outcomes, refusal } from "@/tests/api/helpers";
import { useProduct } from "@/tests/support";
import { newEmail, newUser, PASSWORD, tokenOf, cookieClient } from "@/tests/support/users";

const product = useProduct({ workers: 0, webs: 2 });

const statusOf = async (response) => (await response).status;
const statusWithLink = (link) => statusOf(product.request("GET", "/v1/me", { key: tokenOf(link) }));

/** The same cookies, at the other web process. */
const elsewhere = (user) =>
  cookieClient(product, { url: product.hookhaul.webs[1].url, headers: { cookie: user.headers().cookie } });

test("an invitation works once, expires, and is replaced by a newer link", async () => {
  const tenant = await product.newTenant({ name: "Acme" });
  const fields = { tenant: tenant.id, email: " Ana@Example.com ", role: "member" };
  const { id, link: first, status } = await product.admin.users.invite(fields);
  expect(status).toBe("invited");
  expect(await refusal(product.admin.users.invite(fields))).toMatchObject({ status: 409 });
  expect(await statusOf(cookieClient(product).signIn("ana@example.com"))).toBe(401);

  const second = await product.admin.users.createLink({ id });
  await product.sql(`UPDATE account_links SET expires_at = now() WHERE user_id = '${id.slice(4)}'`);
  for (const link of [first, second]) expect(await statusOf(cookieClient(product).accept(link))).toBe(404);

  const link = await product.admin.users.createLink({ id });
  expect(link.url).toMatch(`${product.hookhaul.url}/invite#token=`);
  expect((await cookieClient(product).auth("link", { token: tokenOf(link) })).json).toEqual({
    purpose: "invite",
    email: "ana@example.com",
    role: "member",
    tenant: "Acme",
  });
  const short = await cookieClient(product).accept(link, { password: "short" });
  expect(short.json.errors).toEqual([{ field: "password", message: "Give at least 10 characters." }]);
  const both = await Promise.all([1, 2].map(() => statusOf(cookieClient(product).accept(link))));
  expect(both.sort()).toEqual([200, 404]);

  const ana = cookieClient(product);
  await ana.signIn("ANA@example.com");
  expect((await ana.me()).json).toMatchObject({ id, type: "user", role: "member", tenant: { name: "Acme" } });
});

test("a new role and a removal apply from the next request on every process, and end the user's links", async () => {
  const tenant = await product.newTenant();
  await newUser(product, "owner", tenant);
  const user = await newUser(product, "owner", tenant);
  const there = elsewhere(user);
  const portalLink = async () => (await there.call("POST", `/v1/tenants/${tenant.id}/portal-links`)).json;
  const link = await portalLink();
  const invited = await there.call("POST", "/v1/users", { email: newEmail(), role: "owner" });
  expect(await statusWithLink(link)).toBe(200);

  await product.admin.users.update({ id: user.id, role: "viewer" });
  expect(await statusOf(there.call("GET", "/v1/users"))).toBe(403);
  expect(await statusWithLink(link)).toBe(401);
  expect(await statusOf(cookieClient(product).accept(invited.json.link))).toBe(404);

  await product.admin.users.update({ id: user.id, role: "owner" });
  const racing = Array.from({ length: 20 }, portalLink);
  await racing[0];
  await product.admin.users.delete({ id: user.id });
  expect(await statusOf(there.me())).toBe(401);
  const made = (await Promise.all(racing)).filter(({ url }) => url);
  expect(new Set(await Promise.all(made.map(statusWithLink)))).toEqual(new Set([401]));
});

test("a changed or reset password ends every session, and signing out ends one", async () => {
  const user = await newUser(product, "viewer", await product.newTenant());
  const there = elsewhere(user);
  const change = (current_password) =>
    user.call("POST", "/v1/me/password", { current_password, new_password: "cafe\u0301 au lait" });
  expect((await change("wrong")).json.errors[0].field).toBe("current_password");
  expect(await statusOf(there.me())).toBe(200);
  expect(await statusOf(change(PASSWORD))).toBe(204);
  expect(await statusOf(there.me())).toBe(401);
  expect(await statusOf(user.signIn(user.email))).toBe(401);
  expect(await statusOf(user.signIn(user.email, "café au lait"))).toBe(200);

  const link = await product.admin.users.createLink({ id: user.id });
  expect(link.url).toContain("/reset#");
  expect(await statusOf(user.me())).toBe(200);
  const phone = cookieClient(product);
  await phone.accept(link);
  expect(await statusOf(user.me())).toBe(401);

  await user.signIn(user.email);
  const copied = elsewhere(user);
  await user.auth("signout");
  expect([await statusOf(copied.me()), await statusOf(phone.me())]).toEqual([401, 200]);
});

test("two tenants can invite one address, and neither can access the other's account", async () => {
  const [home, other] = [
    await product.newTenant({ name: "Home" }),
    await product.newTenant({ name: "Other" }),
  ];
  const ana = await newUser(product, "owner", home);
  const sameEmail = await newUser(product, "viewer", other, {
    email: ana.email,
    password: "chosen by the inviter",
  });
  const browser = cookieClient(product);
  await browser.signIn(ana.email, "chosen by the inviter");
  expect((await browser.me()).json.tenant.id).toBe(other.id);
  expect(await statusOf(browser.signIn(ana.email, "chosen by the inviter", { account: ana.id }))).toBe(401);

  await browser.accept(await product.admin.users.createLink({ id: sameEmail.id }));
  expect(await statusOf(ana.me())).toBe(200);
  const undecided = cookieClient(product);
  expect((await undecided.signIn(ana.email)).json.accounts).toEqual([
    { id: ana.id, role: "owner", tenant: "Home" },
    { id: sameEmail.id, role: "viewer", tenant: "Other" },
  ]);
  expect(await statusOf(undecided.me())).toBe(401);
  await undecided.signIn(ana.email, PASSWORD, { account: ana.id });
  expect((await undecided.me()).json.tenant.id).toBe(home.id);
});

test("an actor cannot grant more access than it has, through a role, a key or a link", async () => {
  const tenant = await product.newTenant();
  const owner = await newUser(product, "owner", tenant);
  const admin = await product.admin.users.invite({ email: newEmail(), role: "admin" });
  const asOwner = [
    [403, "POST", "/v1/users", { email: newEmail(), role: "support" }],
    [422, "PATCH", `/v1/users/${owner.id}`, { role: "admin" }],
    [404, "POST", `/v1/users/${admin.id}/links`],
    [403, "POST", `/v1/users/${owner.id}/links`],
    [403, "POST", "/v1/api-keys", { name: "k", scopes: ["publish"] }],
    [403, "POST", "/v1/api-keys", { name: "k", scopes: ["read"], tenant: null }],
  ];
  for (const [status, ...request] of asOwner)
    expect(await statusOf(owner.call(...request)), request[1]).toBe(status);
  for (const list of ["users", "api-keys"]) {
    expect((await owner.call("GET", `/v1/${list}?admins=true`)).json.data).toEqual([]);
  }

  const { api: lesser } = await newKey(product, null, ["read", "manage"]);
  const support = await lesser.users.invite({ email: newEmail(), role: "support" });
  for (const call of [
    () => lesser.users.invite({ email: newEmail(), role: "admin" }),
    () => lesser.users.update({ id: support.id, role: "admin" }),
    () => lesser.users.createLink({ id: admin.id }),
    () => lesser.users.delete({ id: admin.id }),
  ]) {
    expect(await refusal(call())).toMatchObject({ status: 403 });
  }
  await product.admin.users.update({ id: support.id, role: "admin" });
  expect(await statusOf(cookieClient(product).accept(support.link))).toBe(404);
  await expectInvalid(
    product.admin.users.invite({ email: newEmail(), role: "admin", tenant: tenant.id }),
    "tenant",
  );
});

test("support opens a portal without gaining secrets, and the audit log says who", async () => {
  const tenant = await product.newTenant();
  const support = await newUser(product, "support");
  const path = `/v1/tenants/${tenant.id}/portal-links`;
  expect(await statusOf(support.call("POST", path, { role: "member" }))).toBe(403);
  const me = await product.clientFor(tokenOf((await support.call("POST", path)).json)).me.get();
  expect(me.permissions).toEqual(["identify", "read", "replay"]);
  const { data } = await product.admin.auditLog.list({ tenant: tenant.id, action: "portal_link.created" });
  expect(data).toMatchObject([
    { actor: { name: support.email }, target_id: me.id, detail: { role: "support" } },
  ]);
});

test("the last owner or admin cannot be removed, even by concurrent requests", async () => {
  const tenant = await product.newTenant();
  const { users } = product.admin;
  await users.invite({ tenant: tenant.id, email: newEmail(), role: "owner" });
  const owners = [await newUser(product, "owner", tenant), await newUser(product, "owner", tenant)];
  expect(await outcomes(2, (n) => users.delete({ id: owners[n].id }))).toEqual({ ok: 1, conflict: 1 });
  const last = (await statusOf(owners[0].me())) === 200 ? owners[0] : owners[1];
  expect(await statusOf(last.call("PATCH", `/v1/users/${last.id}`, { role: "member" }))).toBe(409);
  expect(await statusOf(last.call("DELETE", `/v1/users/${last.id}?force=true`))).toBe(409);
  await users.delete({ id: last.id, force: true });

  const admins = [await newUser(product, "admin"), await newUser(product, "admin")];
  const demote = (n) => users.update({ id: admins[n].id, role: "support" });
  expect(await outcomes(2, demote)).toEqual({ ok: 1, conflict: 1 });
});

test("revoking a key revokes its links, and deleting a tenant removes its users and links", async () => {
  const tenant = await product.newTenant();
  const key = await newKey(product, tenant.id);
  const ofKey = await key.api.tenants.createPortalLink({ id: tenant.id });
  const link = await product.admin.tenants.createPortalLink({ id: tenant.id });
  await product.admin.apiKeys.delete({ id: key.id });
  expect([await statusWithLink(ofKey), await statusWithLink(link)]).toEqual([401, 200]);

  const user = await newUser(product, "owner", tenant);
  const reset = await product.admin.users.createLink({ id: user.id });
  await product.admin.tenants.delete({ id: tenant.id });
  await product.admin.tenants.put({ id: tenant.id, name: "Again" });
  const tries = [statusWithLink(link), ...[user.me(), user.signIn(user.email)].map(statusOf)];
  expect(await Promise.all(tries)).toEqual([401, 401, 401]);
  expect(await statusOf(user.accept(reset))).toBe(404);
  expect(await product.sql(`SELECT 1 FROM users WHERE email = '${user.email}'`)).toEqual([]);
  expect(product.loggedErrors()).toEqual([]);
});
