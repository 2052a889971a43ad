import { expect, test } from "vitest";
import { times } from "@/tests/api/helpers";
import { startProduct, useProduct } from "@/tests/support";
import { newEmail, newUser, PASSWORD, cookieClient } from "@/tests/support/users";

const FIRST = { HOOKHAUL_ADMIN_EMAIL: "First@example.com", HOOKHAUL_ADMIN_PASSWORD: PASSWORD };
const PUBLIC_URL = "https://hooks.example.com";

const product = useProduct({ workers: 0, webs: 2, env: FIRST });

const statusesOf = async (count, call) => (await times(count, call)).map(({ status }) => status).sort();

test("the settings make one first admin, and never undo a change of password", async () => {
  expect((await product.admin.users.list({ admins: true })).data).toMatchObject([
    { email: "first@example.com" },
  ]);
  const admin = cookieClient(product);
  expect((await admin.call("GET", "/")).headers.get("location")).toBe("/sign-in");
  await admin.signIn("first@example.com");
  expect((await admin.call("GET", "/")).headers.get("location")).toBe("/admin");
  await admin.call("POST", "/v1/me/password", { current_password: PASSWORD, new_password: "something else" });
  const restarted = await product.hookhaul.startWeb();
  expect((await cookieClient(product, { url: restarted.url }).signIn("first@example.com")).status).toBe(401);
});

test("a cookie changes nothing from another origin, and a session expires", async () => {
  const tenant = await product.newTenant();
  const user = await newUser(product, "owner", tenant);
  const { cookie } = user.headers();
  const path = `/v1/tenants/${tenant.id}`;
  for (const origin of [undefined, "null", "http://127.0.0.1:1", `${product.hookhaul.url}.example.com`]) {
    const options = { key: null, headers: { cookie, ...(origin && { origin }) } };
    expect((await product.request("PATCH", path, { ...options, body: { name: "No" } })).status).toBe(403);
    expect((await product.request("POST", "/api/auth/signout", options)).status).toBe(403);
    expect((await product.request("GET", path, options)).json.name).toBe("Test");
  }
  expect((await user.signIn(user.email, PASSWORD, { csrfToken: "stale" })).status).toBe(403);
  expect((await product.request("GET", "/v1/me", { key: "wrong", headers: { cookie } })).status).toBe(401);
  await product.sql(`UPDATE sessions SET expires_at = now() WHERE user_id = '${user.id.slice(4)}'`);
  expect((await user.me()).status).toBe(401);
});

test("odd input at sign-in gets a clear error", async () => {
  const browser = cookieClient(product);
  for (const odd of ["", "a\0", "%'\\", "x".repeat(2000)]) {
    expect((await browser.signIn(odd, odd)).status).toBe(422);
    expect([404, 422]).toContain((await browser.auth("callback/link", { token: odd })).status);
    expect((await browser.auth("signout", { callbackUrl: odd })).status).toBe(200);
  }
  expect((await browser.signIn(newEmail(), "x".repeat(20_000))).status).toBe(413);
  for (const action of ["signin/oidc", "_log", "session"])
    expect((await browser.auth(action)).status).toBe(404);
  expect(product.loggedErrors()).toEqual([]);
});

test("wrong passwords are limited across processes, whatever address they claim, and right ones do not count", async () => {
  const user = await newUser(product, "viewer", await product.newTenant());
  const from = (n) =>
    cookieClient(product, {
      url: product.hookhaul.webs[n % 2].url,
      headers: { "x-forwarded-for": `192.0.2.${n}` },
    });
  expect(await statusesOf(2, (n) => from(n).signIn(user.email))).toEqual([200, 200]);
  const statuses = await statusesOf(12, (n) => from(n).signIn(user.email, "wrong"));
  expect(statuses).toEqual([...Array(10).fill(401), 429, 429]);
  const limited = await from(0).signIn(user.email);
  expect([limited.status, limited.headers.has("retry-after")]).toEqual([429, true]);
  expect((await from(0).signIn(newEmail())).status).toBe(401);
});

test("behind a TLS proxy, links and cookies use the public URL, and each client has a limit of its own", async () => {
  const proxied = await startProduct({
    workers: 0,
    env: { ...FIRST, HOOKHAUL_PUBLIC_URL: PUBLIC_URL },
  });
  const client = (forwarded) =>
    cookieClient(proxied, { origin: PUBLIC_URL, headers: { "x-forwarded-for": forwarded } });
  const failSignIn = (n) =>
    client(`192.0.2.${n}, [2001:db8::${n + 1}]:4000, 10.0.0.1`).signIn("first@example.com", "wrong");
  expect((await statusesOf(11, failSignIn)).slice(9)).toEqual([401, 429]);

  const admin = client("198.51.100.7");
  const { headers, json } = await admin.signIn("first@example.com");
  expect(json.url).toBe(`${PUBLIC_URL}/`);
  expect(headers.getSetCookie().find((cookie) => cookie.includes("session"))).toMatch(
    /^__Host-hookhaul\.session=.*; HttpOnly; Secure; SameSite=Lax$/,
  );
  const invited = await admin.call("POST", "/v1/users", { email: newEmail(), role: "support" });
  expect(invited.json.link.url).toMatch(`${PUBLIC_URL}/invite#`);
  expect((await cookieClient(proxied).signIn("first@example.com")).json.detail).toContain(PUBLIC_URL);
});

test("a flood of sign-ins is rejected rather than queued", async () => {
  const web = await product.hookhaul.startWeb({ HOOKHAUL_TRUSTED_PROXIES: "127.0.0.0/8", HOLD_SCRYPT: "1" });
  const from = (n) => cookieClient(product, { url: web.url, headers: { "x-forwarded-for": `192.0.2.${n}` } });
  const signIns = Array.from({ length: 20 }, (_, n) => from(n).signIn(newEmail()));
  expect((await Promise.race(signIns)).status).toBe(503);
  web.signal("SIGUSR2");
  expect(new Set(await statusesOf(20, (n) => signIns[n]))).toEqual(new Set([401, 503]));
});
