import { createPrivateKey, generateKeyPairSync, hash, randomBytes, X509Certificate } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import { buffer } from "node:stream/consumers";
import Provider from "oidc-provider";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, test } from "vitest";
import { MASK } from "@/lib/contract/limits";
import { expectAccessible, expectPage, openPortal, useBrowser } from "@/tests/browser/support";
import { startReceiver, useProduct } from "@/tests/support";
import { issue } from "./certificates";
import { startDnsStub } from "./dns-stub";
import { canListenOn, httpReceiver, listen } from "./support";

const root = await issue();
const intermediate = await issue({ issuer: root });
const server = await issue({ issuer: intermediate, names: ["127.0.0.1"] });
const [alice, bob] = await Promise.all(
  ["alice", "bob"].map((name) => issue({ issuer: intermediate, names: [name] })),
);
const tlsOf = ({ cert, key }) => ({ client_cert: cert + intermediate.cert, client_key: key, ca: root.cert });

const MIRROR_SECRET = `whsec_${randomBytes(32).toString("base64")}`;
const copies = [];
// It never answers, so every test here also shows that no delivery waits for it.
const mirror = http.createServer(async (request) => {
  const body = await buffer(request).catch(() => "");
  copies.push({ headers: request.headers, body });
});
await once(mirror.listen(0, "127.0.0.1"), "listening");
const dns = await startDnsStub({ "inside.test": { addresses: ["127.0.0.2"] } });
afterAll(() => {
  dns.close();
  mirror.close().closeAllConnections();
});

const product = useProduct({
  env: {
    HOOKHAUL_ALLOW_NETWORKS: "127.0.0.1/32",
    HOOKHAUL_DNS_SERVERS: dns.server,
    HOOKHAUL_MIRROR_URL: `http://127.0.0.1:${mirror.address().port}/copies`,
    HOOKHAUL_MIRROR_SECRET: MIRROR_SECRET,
    HOOKHAUL_MIRROR_RATE: "1",
  },
});
const newPage = useBrowser(product);

/** Speaks both versions of HTTP, asks for a client certificate, and notes who called on which connection. */
async function secureReceiver(answer = (_request, response) => response.end(), options = {}) {
  const [seen, resumed] = [[], []];
  const tls = { key: server.key, cert: server.cert + intermediate.cert, ca: root.cert, requestCert: true };
  const listening = http2.createSecureServer({
    ...tls,
    allowHTTP1: true,
    rejectUnauthorized: false,
    ...options,
  });
  listening.on("secureConnection", (socket) => resumed.push(socket.isSessionReused()));
  listening.on("request", (request, response) => {
    const { url, headers, httpVersion, socket } = request.resume();
    const client = socket.getPeerCertificate().subjectaltname?.slice(4);
    seen.push({ url, headers, httpVersion, client, port: socket.remotePort });
    answer(request, response);
  });
  const { port } = await listen(listening);
  return { seen, resumed, url: `https://127.0.0.1:${port}` };
}

/** Numbers its tokens, and names the client in each. */
async function tokenServer(fields = {}) {
  const issuer = await startReceiver(({ headers }) => {
    const access_token = `${atob(headers.authorization.slice(6)).split(":")[0]}-token-${issuer.requests.length}`;
    return { status: 200, body: JSON.stringify({ access_token, token_type: "bearer", ...fields }) };
  });
  return Object.assign(issuer, {
    oauth2: { token_url: issuer.url, client_id: "hooks", client_secret: "the secret" },
  });
}

async function endpointOf(receiver, config, fields = {}) {
  const tenant = await product.newTenant();
  const { id, ...created } = await tenant.endpoint(receiver, { config, ...fields });
  const { endpoints } = product.admin;
  return {
    id,
    created,
    tenant,
    test: () => endpoints.test({ id }),
    patch: (patch) => endpoints.update({ id, ...patch }),
  };
}

const refusal = (field, words) => ({ errors: [{ field, message: expect.stringContaining(words) }] });
const failure = (error_type, words) => ({ error_type, error: expect.stringContaining(words) });

test("the mirror gets the body under its own signature, and nothing else of the tenant's", async () => {
  const [receiver, { oauth2 }] = [await startReceiver(), await tokenServer()];
  const config = { oauth2, headers: { "X-Key": "hidden" }, svix_headers: true, legacy_signature: "github" };
  const { tenant, id, created } = await endpointOf(receiver, config);
  await tenant.publish();
  const [sent] = await receiver.received(1);
  await expect.poll(() => copies.length).toBe(1);
  const [{ headers, body }] = copies;
  expect([body, headers["hookhaul-endpoint-id"]]).toEqual([sent.body, id]);
  expect(new Webhook(MIRROR_SECRET).verify(body, headers).id).toBe(sent.id);
  expect(() => new Webhook(created.secret).verify(body, headers)).toThrow();
  expect(Object.keys(headers).filter((name) => /^(x-|svix-|authorization)/.test(name))).toEqual([]);
});

test("mutual TLS, a private CA and a pin serve verifications, tests and deliveries", async () => {
  const echo = ({ url }, response) => response.end(url.split("challenge=")[1]);
  const receiver = await secureReceiver(echo, { rejectUnauthorized: true });
  const endpoint = await endpointOf(receiver, {}, { verify_url: true });
  expect(await endpoint.test()).toMatchObject(failure("certificate_untrusted", "tls.ca"));
  await endpoint.patch({ config: { tls: { ca: bob.cert } } });
  expect(await endpoint.test()).toMatchObject(failure("certificate_untrusted", "an authority in tls.ca"));
  await endpoint.patch({ config: { tls: { ca: intermediate.cert } } });
  expect(await endpoint.test()).toMatchObject(failure("tls_failure", "tls.client_cert"));
  expect((await endpoint.patch({ config: { tls: tlsOf(alice) } })).status).toBe("active");

  const { publicKey, fingerprint256 } = new X509Certificate(server.cert);
  const pin = hash("sha256", publicKey.export({ type: "spki", format: "der" }), "base64");
  await endpoint.patch({ config: { tls: { pin_sha256: "ab".repeat(32) } } });
  expect(await endpoint.test()).toMatchObject(failure("certificate_pin_mismatch", pin));
  for (const pin_sha256 of [`sha256 Fingerprint=${fingerprint256}`, ["ab".repeat(32), `sha256//${pin}`]]) {
    await endpoint.patch({ config: { tls: { pin_sha256 } } });
    expect((await endpoint.test()).error).toBeNull();
  }
  await endpoint.tenant.publish();
  expect(await endpoint.tenant.settled()).toMatchObject([{ status: "delivered" }]);
  expect(receiver.seen.map(({ client }) => client)).toEqual(Array(4).fill("alice"));
});

test.each([false, true])(
  "tenants on one host share no certificate, token, connection or session (http2: %s)",
  async (http2) => {
    const [receiver, issuer] = [await secureReceiver(), await tokenServer()];
    // The second has the very same credentials as the first.
    const identities = [tlsOf(alice), tlsOf(alice), tlsOf(bob), { ca: root.cert }];
    const tenants = [];
    for (const [n, tls] of identities.entries()) {
      const config = { tls, oauth2: issuer.oauth2, http2, max_concurrency: 1 };
      const { tenant } = await endpointOf({ url: `${receiver.url}/${n}` }, config);
      await tenant.publish();
      await expect.poll(() => receiver.seen.length).toBe(tenants.push(tenant));
    }
    await Promise.all(tenants.map((tenant) => tenant.publishMany(5)));
    await expect.poll(() => receiver.seen.length).toBe(24);

    const ways = receiver.seen.map(({ url, client, headers }) => `${url} ${client} ${headers.authorization}`);
    const expected = ["alice", "alice", "bob", undefined].map(
      (name, n) => `/${n} ${name} Bearer hooks-token-${n + 1}`,
    );
    expect([...new Set(ways)]).toEqual(expected);
    expect(new Set(receiver.seen.map(({ url, port }) => url + port)).size).toBe(4);
    expect(receiver.resumed).toEqual([false, false, false, false]);
    expect(receiver.seen[0].httpVersion).toBe(http2 ? "2.0" : "1.1");
  },
);

test.each(["client_secret_basic", "client_secret_post"])(
  "oidc-provider's token, by %s, is cached and renewed on a 401",
  async (auth_method) => {
    const client = { client_id: "web hooks", client_secret: "s3cr+t: 100% & more/=" };
    const issuer = await listen(http.createServer());
    const grants = { grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
    const provider = new Provider(issuer.url, {
      clients: [{ ...client, ...grants, token_endpoint_auth_method: auth_method }],
      features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
      scopes: ["hooks"],
      ttl: { ClientCredentials: 600 },
    });
    issuer.server.on("request", provider.callback());
    const issued = [];
    provider.on("client_credentials.saved", (token) => issued.push(token));
    const receiver = await startReceiver(async ({ headers }) => {
      const token = await provider.ClientCredentials.find(headers.authorization.slice(7));
      return token?.scope === "hooks" ? 200 : 401;
    });
    const oauth2 = { ...client, token_url: `${issuer.url}/token`, scope: "hooks", auth_method };
    const endpoint = await endpointOf(receiver, { oauth2, retry_policy: { schedule_ms: [] } });

    for (const tokens of [1, 2]) {
      await endpoint.tenant.publishMany(20);
      const outcomes = (await endpoint.tenant.settled()).map(({ status }) => status);
      expect([outcomes, issued.length]).toEqual([Array(20 * tokens).fill("delivered"), tokens]);
      await issued.at(-1).destroy();
    }
    await endpoint.patch({ config: { oauth2: { client_secret: "wrong" } } });
    expect(await endpoint.test()).toMatchObject({
      http_status: null,
      ...failure("oauth2_failure", "401 (invalid_client"),
    });
  },
);

test("a token is replaced when it expires, but not for every 401 of a receiver that refuses all", async () => {
  const [brief, lasting] = [await tokenServer({ expires_in: "0.05" }), await tokenServer()];
  const accepted = await endpointOf(await startReceiver(), { oauth2: brief.oauth2 });
  await expect.poll(async () => (await accepted.test(), brief.requests.length)).toBe(2);

  const refused = await endpointOf(await startReceiver(() => 401), { oauth2: lasting.oauth2 });
  for (let tests = 0; tests < 4; tests++) expect((await refused.test()).http_status).toBe(401);
  expect(lasting.requests).toHaveLength(2);
});

test("a hanging token server holds up only its own endpoint, with one request", async () => {
  const [hanging, working, receiver] = [await tokenServer(), await tokenServer(), await startReceiver()];
  hanging.answer = () => undefined;
  const stuck = await endpointOf(receiver, {
    oauth2: hanging.oauth2,
    timeout_ms: 60_000,
    max_concurrency: 200,
  });
  await stuck.tenant.publishMany(200);
  await hanging.received(1);
  for (const config of [{}, { oauth2: working.oauth2 }]) {
    const { tenant } = await endpointOf(receiver, config);
    await tenant.publishMany(20);
    expect(await tenant.settled()).toMatchObject(Array(20).fill({ status: "delivered", attempt_count: 1 }));
  }
  expect([hanging.requests.length, hanging.inFlight, receiver.requests.length]).toEqual([1, 1, 40]);
  await stuck.patch({ paused: true, config: { timeout_ms: 200 } });
  expect(await stuck.test()).toMatchObject(failure("oauth2_failure", "did not answer in time"));
});

test("the address guard covers token requests and redirects", async ({ skip }) => {
  skip(!(await canListenOn("127.0.0.2")));
  const inside = await httpReceiver(undefined, "127.0.0.2");
  const location = `http://inside.test:${inside.port}/`;
  const receiver = await startReceiver(() => ({ status: 307, headers: { location } }));
  const endpoint = await endpointOf(receiver, { follow_redirects: true });
  expect(await endpoint.test()).toMatchObject(failure("address_blocked", "Redirected to http://inside.test"));

  const withTokenUrl = (token_url) =>
    endpoint.patch({ config: { oauth2: { token_url, client_id: "a", client_secret: "b" } } });
  await expect(withTokenUrl(inside.url)).rejects.toMatchObject(refusal("config.oauth2.token_url", "private"));
  await withTokenUrl(location);
  expect(await endpoint.test()).toMatchObject(failure("oauth2_failure", "HOOKHAUL_ALLOW_NETWORKS"));
  expect(inside.connections).toBe(0);
});

test("redirects keep credentials on the origin, and lose them for good on leaving it", async () => {
  const routes = {};
  const route = ({ url }, response) => {
    const [status = 200, location] = routes[url] ?? [];
    response.writeHead(status, location && { location }).end();
  };
  const [home, away, plain] = [
    await secureReceiver(route),
    await secureReceiver(route),
    await startReceiver(),
  ];
  Object.assign(routes, {
    "/1": [307, "2?a=%2F"],
    "/2?a=%2F": [308, `${away.url}/3`],
    "/3": [307, `${home.url}/4`],
  });
  const { oauth2 } = await tokenServer();
  const config = { tls: tlsOf(alice), oauth2, headers: { "X-Key": "hidden" } };
  const endpoint = await endpointOf({ url: `${home.url}/1` }, config);
  expect(await endpoint.test()).toMatchObject(failure("redirect", "follow_redirects"));
  await endpoint.patch({ config: { follow_redirects: true } });
  expect((await endpoint.test()).http_status).toBe(200);

  const credentialsOf = ({ url, client, headers }) =>
    [url, client, headers["x-key"], headers.authorization].filter(Boolean);
  expect([...home.seen.slice(1), ...away.seen].map(credentialsOf)).toEqual([
    ["/1", "alice", "hidden", "Bearer hooks-token-1"],
    ["/2?a=%2F", "alice", "hidden", "Bearer hooks-token-1"],
    ["/4"],
    ["/3"],
  ]);
  expect(away.seen[0].headers["webhook-signature"]).toBe(home.seen[1].headers["webhook-signature"]);

  for (const [words, ...answer] of [
    ["At most 3", 307, "/1"],
    ["Only 307 and 308", 302, "/4"],
    ["to plain HTTP", 307, plain.url],
    ["user name", 307, away.url.replace("//", "//a:b@")],
    ["starts with https://", 307, "mailto:a@example.com"],
  ]) {
    routes["/1"] = answer;
    expect(await endpoint.test()).toMatchObject(failure("redirect", words));
  }
  expect(plain.requests).toEqual([]);
});

test("keys, client secrets and tokens show nowhere, survive an edit, and follow no URL to another origin", async () => {
  const token = randomBytes(4000).toString("hex");
  const issuer = await tokenServer({ access_token: token });
  const echo = ({ headers }, response) => response.writeHead(500).end(`You sent ${headers.authorization}`);
  const [receiver, other] = [await secureReceiver(echo), await secureReceiver()];
  const client_secret = "very/secret value";
  const endpoint = await endpointOf(receiver, { retry_policy: { schedule_ms: [] } });
  // A file that holds both, given for both.
  const both = alice.key + alice.cert;
  const tls = { client_cert: both, client_key: both, ca: both + root.cert };
  await endpoint.patch({ config: { tls, oauth2: { ...issuer.oauth2, client_secret } } });

  const read = await product.admin.endpoints.get({ id: endpoint.id });
  expect(read.config).toMatchObject({
    tls: { client_cert: alice.cert, client_key: MASK },
    oauth2: { client_secret: MASK },
  });
  expect(await endpoint.patch(read)).toEqual(read);
  await endpoint.tenant.publish();
  const delivery = await product.admin.deliveries.get({ id: (await endpoint.tenant.settled())[0].id });
  expect(delivery.attempts).toMatchObject([
    { request_headers: { authorization: MASK }, response_body: `You sent Bearer ${MASK}` },
  ]);
  expect(receiver.seen[0].headers.authorization).toBe(`Bearer ${token}`);

  issuer.answer = ({ headers }) => ({
    status: 400,
    body: JSON.stringify({
      error: "no",
      error_description: `${client_secret} ${headers.authorization}\r\n\0`,
    }),
  });
  const tested = await endpoint.test();
  expect(tested.error).toContain(`(no: ${MASK} Basic ${MASK})`);

  const audit = await product.request("GET", `/v1/audit-log?tenant=${endpoint.tenant.id}`);
  expect(audit.text).toContain("tls.client_key");
  const rows = await product.sql("SELECT config::text, encode(secrets, 'escape') FROM endpoints");
  const everything = JSON.stringify([read, delivery, tested, audit.text, rows, product.hookhaul.logs()]);
  for (const secret of [alice.key.split("\n")[2], client_secret, token.slice(0, 20)])
    expect(everything).not.toContain(secret);

  const moving = (config) => endpoint.patch({ url: other.url, config });
  await expect(moving(read.config)).rejects.toMatchObject(refusal("config.tls.client_key", "another origin"));
  await expect(moving({ tls })).rejects.toMatchObject(
    refusal("config.oauth2.client_secret", "another origin"),
  );
  await expect(endpoint.patch({ config: { oauth2: { token_url: other.url } } })).rejects.toMatchObject(
    refusal("config.oauth2.client_secret", "token URL"),
  );
  await endpoint.patch({ url: `${receiver.url}/moved` });
  expect((await moving({ tls, oauth2: null })).config.oauth2).toBeNull();
  expect((await endpoint.patch({ config: null })).config.tls).toBeNull();
});

test("PEM is read however it was pasted, or refused by its cause", async () => {
  const clean = tlsOf(alice);
  const endpoint = await endpointOf({ url: "https://127.0.0.1:1/" }, { tls: clean }, { event_types: [] });
  const before = await endpoint.patch({});
  for (const paste of [
    (pem) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`,
    (pem) => `Bag Attributes\nsubject=CN = x\n${pem.replace(/^/gm, "  \t")}\n\n`,
    (pem) => JSON.stringify(pem.replaceAll("\n", "\r\n")).replaceAll("/", "\\/"),
    (pem) => pem.replaceAll("\n", " "),
    (pem) => pem.replaceAll("\n", ""),
    (pem) => pem.replace(/^/gm, "> "),
    (pem) =>
      pem
        .split(/(?=-----BEGIN)/)
        .reverse()
        .join(""),
  ]) {
    const tls = Object.fromEntries(Object.entries(clean).map(([name, pem]) => [name, paste(pem)]));
    expect(await endpoint.patch({ config: { tls } })).toEqual(before);
  }

  const key = createPrivateKey(alice.key);
  const locked = (type) => key.export({ type, format: "pem", cipher: "aes-128-cbc", passphrase: "pass" });
  const weak = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  });
  const expired = await issue({ issuer: root, names: ["old"], notAfter: new Date("2024-05-03T12:00:00Z") });
  for (const [member, words, value, rest] of [
    ["client_key", "passphrase", locked("pkcs8")],
    ["client_key", "passphrase", locked("sec1")],
    ["client_key", "does not belong", bob.key],
    ["client_key", "1024 bits", weak],
    ["client_key", "a CERTIFICATE block", alice.cert],
    ["client_key", "Give the private key", null],
    ["client_cert", "expired on 2024-05-03", expired.cert, { client_key: expired.key }],
    ["client_cert", "cut short", alice.cert.slice(0, 200)],
    ["ca", "Certificate 2 is damaged", root.cert + bob.cert.replace(/\n.{64}/, "")],
    ["ca", "Base64", btoa(root.cert)],
    ["ca", "no BEGIN line", "/etc/ssl/ca.pem"],
    ["pin_sha256", "SHA-1", "ab".repeat(20)],
  ]) {
    const patched = endpoint.patch({ config: { tls: { [member]: value, ...rest } } });
    await expect(patched).rejects.toMatchObject(refusal(`config.tls.${member}`, words));
  }
  const oauth2 = { token_url: "https://127.0.0.1:1/", client_id: "a", client_secret: "b" };
  for (const [field, words, patch] of [
    ["url", "Plain HTTP", { url: "http://127.0.0.1:1/", config: { tls: clean } }],
    ["config.oauth2", "pull endpoint", { kind: "pull", config: { oauth2 } }],
    ["config.oauth2", "Authorization", { config: { oauth2, headers: { Authorization: "x" } } }],
    ["config.oauth2.client_id", "required", { config: { oauth2: { ...oauth2, client_id: null } } }],
    [
      "config.oauth2.client_secret",
      "no stored value",
      { config: { oauth2: { ...oauth2, client_secret: MASK } } },
    ],
  ]) {
    await expect(endpoint.patch(patch)).rejects.toMatchObject(refusal(field, words));
  }
});

test("the portal sets all of it, and shows a refusal beside its field", async () => {
  const [receiver, { oauth2 }] = [await secureReceiver(), await tokenServer()];
  const endpoint = await endpointOf(receiver, {});
  const page = await newPage({ expectedErrors: /422/ });
  await openPortal(product, endpoint.tenant, { page, path: `/portal/endpoints/${endpoint.id}?tab=settings` });
  for (const fold of ["Certificates", "OAuth2", "HTTP/2 and redirects"])
    await page.getByText(fold, { exact: true }).click();
  await page.getByLabel("Send an access token").selectOption("on");
  await page.getByLabel("Protocol").selectOption("on");
  const typed = {
    "Client certificate": alice.cert,
    "Its private key": bob.key,
    "Private certificate authority": root.cert,
    "Token URL": oauth2.token_url,
    "Client ID": oauth2.client_id,
    "Client secret": oauth2.client_secret,
  };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label).fill(text);
  const [key, save] = [
    page.getByLabel("Its private key"),
    page.getByRole("button", { name: "Save changes" }),
  ];
  await save.click();
  await expectPage(key).toHaveAccessibleDescription(/does not belong/);
  await expectAccessible(page, "main");
  await key.fill(alice.key);
  await save.click();
  await expectPage(key).toHaveValue(MASK);

  await endpoint.test();
  expect(receiver.seen).toMatchObject([
    { client: "alice", httpVersion: "2.0", headers: { authorization: "Bearer hooks-token-1" } },
  ]);
});
