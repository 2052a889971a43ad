import { request } from "node:http";
import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { startMailServer } from "@/tests/notices/support";
import { startProduct, useSharedProduct } from "@/tests/support";
import { cookieClient, newEmail, newUser, PASSWORD } from "@/tests/support/users";

const PUBLIC_URL = "https://hooks.example.com";

const linksIn = ({ text }) => text.match(/^http\S+$/gm).map((url) => ({ url }));

async function startWithMail(env) {
  const server = await startMailServer();
  const product = await startProduct({ workers: 0, env: { SMTP_URL: server.url, ...env } });
  return { server, product, tenant: await product.newTenant({ name: "Acme\r\nBcc: x@example.com" }) };
}

test("an invitation is emailed once, within limits, and the response says whether it was", async () => {
  const { server, product, tenant } = await startWithMail({});
  const invite = (email, fields) =>
    product.admin.users.invite({ tenant: tenant.id, email, role: "member", ...fields });

  // Without HOOKHAUL_PUBLIC_URL, the response's link follows the Host header. The email's must not.
  const headers = { host: "evil.example", authorization: `Bearer ${product.hookhaul.adminKey}` };
  await new Promise((resolve) =>
    request(`${product.hookhaul.url}/v1/users`, { method: "POST", headers }, (response) =>
      resolve(response.resume()),
    ).end(JSON.stringify({ tenant: tenant.id, email: "ana@example.com", role: "member" })),
  );
  const [mail] = server.mails;
  expect(mail).toMatchObject({
    to: ["ana@example.com"],
    headers: { subject: "Join Acme Bcc: x@example.com on Hookhaul" },
  });
  expect(linksIn(mail)).toEqual([
    { url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/invite#token=/) },
  ]);
  expect((await cookieClient(product).accept(linksIn(mail)[0])).status).toBe(200);

  const once = {
    body: { tenant: tenant.id, email: newEmail(), role: "viewer" },
    headers: { "idempotency-key": "a" },
  };
  const { json: user } = await product.request("POST", "/v1/users", once);
  expect((await product.request("POST", "/v1/users", once)).json).toEqual(user);
  const statuses = [user.link.email_status];
  for (let n = 0; n < 5; n++)
    statuses.push((await product.admin.users.createLink({ id: user.id })).email_status);
  expect(statuses).toEqual([...Array(5).fill("sent"), "rate_limited"]);
  expect((await invite(newEmail(), { send_email: false })).link.email_status).toBe("not_sent");
  expect(server.mails).toHaveLength(6);

  server.isDown = true;
  const { link } = await invite(newEmail());
  expect(link.email_status).toBe("failed");
  expect((await cookieClient(product).accept(link)).status).toBe(200);
  const rest = await Promise.all(Array.from({ length: 43 }, () => invite(newEmail())));
  expect(rest.filter(({ link }) => link.email_status === "rate_limited")).toHaveLength(1);
});

test("a reset is emailed only for accounts with a password, reveals none, and ends no access", async () => {
  const { server, product, tenant } = await startWithMail({ HOOKHAUL_PUBLIC_URL: PUBLIC_URL });
  const client = (ip = "192.0.2.1") =>
    cookieClient(product, { origin: PUBLIC_URL, headers: { "x-forwarded-for": ip } });
  const invite = (email, { id } = tenant) =>
    product.admin.users.invite({ tenant: id, email, role: "member", send_email: false });
  const forgot = async (email, ip) => {
    const { status, json } = await client(ip).auth("forgot-password", { email });
    return [status, json.detail ?? json];
  };
  const [ana, second, sso] = [
    await invite("ana@example.com"),
    await invite("ana@example.com", await product.newTenant({ name: "Second" })),
    await invite("sso@example.com"),
  ];
  await invite("invited@example.com");
  const session = client();
  await session.accept(ana.link);
  await client().accept(second.link);
  await product.sql("UPDATE users SET oidc_issuer = 'i', oidc_subject = 's' WHERE id = $1", [uuidOf(sso.id)]);
  const fromAdmin = await product.admin.users.createLink({ id: ana.id });

  for (const name of ["nobody", "invited", "sso", "ANA"])
    expect(await forgot(`${name}@example.com`)).toEqual([202, {}]);
  await expect.poll(() => server.mails).toHaveLength(1);
  const [first, other] = linksIn(server.mails[0]);
  expect(server.mails[0].text).toContain(`Account at Second:\n${PUBLIC_URL}/reset#token=`);

  // The response cannot depend on the account if it arrives while the accounts cannot be read.
  const lock = product.sql("BEGIN; LOCK TABLE users; SELECT pg_sleep(600)").catch(() => {});
  const sleeping = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
  await expect.poll(() => product.sql(`SELECT ${sleeping}`)).toHaveLength(1);
  for (const email of ["ana@example.com", "nobody@example.com"]) {
    for (let n = 0; n < 2; n++) expect(await forgot(email)).toEqual([202, {}]);
  }
  await product.sql(`SELECT pg_terminate_backend(pid) ${sleeping}`);
  await lock;
  for (const email of ["ana@example.com", "nobody@example.com"]) {
    for (let n = 0; n < 2; n++) await forgot(email);
    expect(await forgot(email, "192.0.2.2")).toEqual([
      429,
      expect.stringContaining("Use the link in an earlier email"),
    ]);
  }
  await expect.poll(() => server.mails.map(({ to }) => to)).toEqual(Array(5).fill(["ana@example.com"]));
  for (let n = 0; n < 8; n++) expect((await forgot(newEmail()))[0]).toBe(202);
  expect([(await forgot(newEmail()))[0], (await forgot(newEmail(), "192.0.2.3"))[0]]).toEqual([429, 202]);

  const isValid = async ({ url }) =>
    (await client().auth("link", { token: url.split("=")[1] })).status === 200;
  expect((await session.me()).status).toBe(200);
  expect((await client().signIn("ana@example.com", PASSWORD, { account: ana.id })).status).toBe(200);
  expect(await isValid(fromAdmin)).toBe(true);

  expect((await client().accept(first, { password: "another long password" })).status).toBe(200);
  expect((await session.me()).status).toBe(401);
  const links = [first, linksIn(server.mails[1])[0], fromAdmin, other];
  expect(await Promise.all(links.map(isValid))).toEqual([false, false, false, true]);
});

test("a password reset keeps the invitations that the user sent, and revokes the user's reset links", async () => {
  const product = useSharedProduct();
  const tenant = await product.newTenant();
  const [owner, member] = [await newUser(product, "owner", tenant), await newUser(product, "member", tenant)];
  const invite = async () =>
    (await owner.call("POST", "/v1/users", { email: newEmail(), role: "viewer" })).json;
  const [kept, revoked] = [await invite(), await invite()];
  const reset = (await owner.call("POST", `/v1/users/${member.id}/links`)).json;
  const expiryOf = async (user) =>
    (await product.admin.users.list({ tenant: tenant.id })).data.find(({ id }) => id === user.id)
      .invitation_expires_at;

  await cookieClient(product).accept(await product.admin.users.createLink({ id: owner.id }));
  expect(await expiryOf(kept)).toBe(kept.link.expires_at);
  expect((await cookieClient(product).accept(kept.link)).status).toBe(200);
  expect((await cookieClient(product).accept(reset)).status).toBe(404);

  await product.admin.users.delete({ id: owner.id, force: true });
  expect(await expiryOf(revoked)).toBeNull();
  expect((await member.auth("forgot-password", { email: member.email })).status).toBe(404);
});
