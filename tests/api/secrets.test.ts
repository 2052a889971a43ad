import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { startProduct, startReceiver } from "@/tests/support";
import { newUser, tokenOf } from "@/tests/support/users";
import { refusal } from "./helpers";

const random = () => randomBytes(18).toString("hex");

/** As text, hex and Base64. Inside longer Base64, a value reads in one of three ways, depending on its offset. */
function spellings(secret) {
  const bytes = Buffer.from(secret);
  const base64 = [0, 1, 2].map((skip) => bytes.subarray(skip).toString("base64").slice(0, -4));
  return [secret, encodeURIComponent(secret), bytes.toString("hex"), ...base64];
}

test("no secret shows in a response, a log line or a dump, even when the receiver echoes it", async () => {
  const secrets = {
    master: random(),
    header: random(),
    password: random(),
    token: random(),
    refused: random(),
    firstPassword: random(),
    userPassword: random(),
    newPassword: random(),
  };
  const product = await startProduct({
    env: {
      HOOKHAUL_SECRET: secrets.master,
      HOOKHAUL_LOG_LEVEL: "debug",
      HOOKHAUL_ADMIN_EMAIL: "first@example.com",
      HOOKHAUL_ADMIN_PASSWORD: secrets.firstPassword,
    },
  });
  const { admin, hookhaul } = product;
  const tenant = await product.newTenant();
  const receiver = await startReceiver(({ headers }) => {
    const login = Buffer.from(headers.authorization.slice(6), "base64").toString();
    const body = JSON.stringify({ headers, login, expected: secrets.signing });
    return { status: 500, headers: { "x-got": headers.authorization }, body };
  });
  const urlWith = (login) => receiver.url.replace("://", `://${login}@`);
  const kept = { idempotencyKey: "kept" };
  const config = { retry_policy: { schedule_ms: [] } };

  const { key } = await admin.apiKeys.create(
    { name: "k", tenant: tenant.id, scopes: ["read", "manage"] },
    kept,
  );
  const { endpoints } = product.clientFor(key);
  const fields = { url: urlWith(`u:${secrets.password}`), event_types: ["*"], config };
  const { id, secret } = await endpoints.create(fields, kept);
  const rotated = (await endpoints.rotateSecret({ id }, kept)).secret;
  Object.assign(secrets, {
    key,
    admin: hookhaul.adminKey,
    signing: secret.slice(6),
    rotated: rotated.slice(6),
  });

  const responses = [
    await endpoints.update({ id, config: { headers: { "X-Key": `Bearer ${secrets.header}` } } }),
  ];
  const event = await tenant.publish();
  const [delivery] = await tenant.settled();
  const logged = await admin.deliveries.get({ id: delivery.id });
  expect(logged.attempts[0].response_body).toContain('"x-key":"********"');
  expect(receiver.requests[0].headers["x-key"]).toContain(secrets.header);
  responses.push(logged, await endpoints.test({ id }), await admin.events.routing({ id: event.id }));
  responses.push(await endpoints.update({ id, url: urlWith(secrets.token), verify_url: "post" }));

  const { refused } = secrets;
  for (const patch of [{ url: `ftp://u:${refused}@x` }, { config: { headers: { a: `${refused}\n` } } }]) {
    responses.push((await refusal(endpoints.update({ id, ...patch }))).message);
  }
  responses.push((await refusal(product.clientFor(refused).endpoints.list())).message);

  const user = await newUser(product, "owner", tenant, { password: secrets.userPassword });
  const change = { current_password: secrets.userPassword, new_password: secrets.newPassword };
  expect((await user.call("POST", "/v1/me/password", change)).status).toBe(204);
  responses.push(await user.signIn(user.email, refused), await user.signIn(user.email, secrets.newPassword));
  Object.assign(secrets, {
    session: user.cookies.get("hookhaul.session"),
    invitation: tokenOf(user.link),
    reset: tokenOf(await admin.users.createLink({ id: user.id }, kept)),
    portal: tokenOf(await admin.tenants.createPortalLink({ id: tenant.id }, kept)),
  });
  responses.push(await user.me(), await product.clientFor(secrets.portal).me.get());
  for (const list of ["users", "tenants", "endpoints", "apiKeys", "auditLog", "events", "deliveries"]) {
    responses.push(await admin[list].list());
  }

  const { stdout: dump } = await promisify(execFile)(hookhaul.pgDump, [hookhaul.databaseUrl], {
    maxBuffer: 2 ** 26,
  });
  expect(dump).toContain(receiver.url);
  const signingKeys = [secret, rotated].map((each) => Buffer.from(each.slice(6), "base64").toString("hex"));
  for (const [place, text] of Object.entries({
    responses: JSON.stringify(responses),
    logs: hookhaul.logs(),
    dump,
  })) {
    // A dump writes bytes in hex, so an encoded secret is encoded twice there.
    const shows = (spelling) =>
      text.includes(spelling) || text.includes(Buffer.from(spelling).toString("hex"));
    const shown = Object.entries(secrets).filter(([, value]) => spellings(value).some(shows));
    expect([...shown, ...signingKeys.filter(shows)], place).toEqual([]);
  }
});
