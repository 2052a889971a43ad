import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import Provider from "oidc-provider";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, test } from "vitest";
import { MASK } from "@/lib/contract/limits";
import { startReceiver, useProduct } from "@/tests/support";
import { startDnsStub } from "./dns-stub";
import {
  alice,
  endpointOf,
  failure,
  refusal,
  root,
  secureReceiver,
  tlsOf,
  tokenServer,
} from "./secured-support";
import { canListenOn, httpReceiver, listen } from "./support";

const MIRROR_SECRET = `whsec_${randomBytes(32).toString("base64")}`;
const copies = [];
// It never responds, so every test here also shows that no delivery waits for it.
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

test("the mirror gets the body under its own signature, and nothing else of the tenant's", async () => {
  const [receiver, { oauth2 }] = [await startReceiver(), await tokenServer()];
  const config = { oauth2, headers: { "X-Key": "hidden" }, svix_headers: true, legacy_signature: "github" };
  const { tenant, id, created } = await endpointOf(product, receiver, config);
  await tenant.publish();
  const [sent] = await receiver.received(1);
  await expect.poll(() => copies.length).toBe(1);
  const [{ headers, body }] = copies;
  expect([body, headers["hookhaul-endpoint-id"]]).toEqual([sent.body, id]);
  expect(new Webhook(MIRROR_SECRET).verify(body, headers).id).toBe(sent.id);
  expect(() => new Webhook(created.secret).verify(body, headers)).toThrow();
  expect(Object.keys(headers).filter((name) => /^(x-|svix-|authorization)/.test(name))).toEqual([]);
});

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
    const endpoint = await endpointOf(product, receiver, { oauth2, retry_policy: { schedule_ms: [] } });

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

test("a token is replaced when it expires, but not for every 401 of a receiver that rejects all", async () => {
  const [brief, lasting] = [await tokenServer({ expires_in: "0.05" }), await tokenServer()];
  const accepted = await endpointOf(product, await startReceiver(), { oauth2: brief.oauth2 });
  await expect.poll(async () => (await accepted.test(), brief.requests.length)).toBe(2);

  const refused = await endpointOf(product, await startReceiver(() => 401), { oauth2: lasting.oauth2 });
  for (let tests = 0; tests < 4; tests++) expect((await refused.test()).http_status).toBe(401);
  expect(lasting.requests).toHaveLength(2);
});

test("a hanging token server delays only its own endpoint, with one request", async () => {
  const [hanging, working, receiver] = [await tokenServer(), await tokenServer(), await startReceiver()];
  hanging.answer = () => undefined;
  const stuck = await endpointOf(product, receiver, {
    oauth2: hanging.oauth2,
    timeout_ms: 60_000,
    max_concurrency: 200,
  });
  await stuck.tenant.publishMany(200);
  await hanging.received(1);
  for (const config of [{}, { oauth2: working.oauth2 }]) {
    const { tenant } = await endpointOf(product, receiver, config);
    await tenant.publishMany(20);
    expect(await tenant.settled()).toMatchObject(Array(20).fill({ status: "delivered", attempt_count: 1 }));
  }
  expect([hanging.requests.length, hanging.inFlight, receiver.requests.length]).toEqual([1, 1, 40]);
  await stuck.patch({ paused: true, config: { timeout_ms: 200 } });
  expect(await stuck.test()).toMatchObject(failure("oauth2_failure", "did not respond in time"));
});

test("the address guard covers token requests and redirects", async ({ skip }) => {
  skip(!(await canListenOn("127.0.0.2")));
  const inside = await httpReceiver(undefined, "127.0.0.2");
  const location = `http://inside.test:${inside.port}/`;
  const receiver = await startReceiver(() => ({ status: 307, headers: { location } }));
  const endpoint = await endpointOf(product, receiver, { follow_redirects: true });
  expect(await endpoint.test()).toMatchObject(failure("address_blocked", "Redirected to http://inside.test"));

  const withTokenUrl = (token_url) =>
    endpoint.patch({ config: { oauth2: { token_url, client_id: "a", client_secret: "b" } } });
  await expect(withTokenUrl(inside.url)).rejects.toMatchObject(refusal("config.oauth2.token_url", "private"));
  await withTokenUrl(location);
  expect(await endpoint.test()).toMatchObject(failure("oauth2_failure", "HOOKHAUL_ALLOW_NETWORKS"));
  expect(inside.connections).toBe(0);
});

test("redirects keep credentials on the origin, and lose them permanently on leaving it", async () => {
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
  const endpoint = await endpointOf(product, { url: `${home.url}/1` }, config);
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
  const endpoint = await endpointOf(product, receiver, { retry_policy: { schedule_ms: [] } });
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
  await expect(moving(read.config)).rejects.toMatchObject(
    refusal("config.tls.client_key", "origin has changed"),
  );
  await expect(moving({ tls })).rejects.toMatchObject(
    refusal("config.oauth2.client_secret", "origin has changed"),
  );
  await expect(endpoint.patch({ config: { oauth2: { token_url: other.url } } })).rejects.toMatchObject(
    refusal("config.oauth2.client_secret", "token URL"),
  );
  await endpoint.patch({ url: `${receiver.url}/moved` });
  expect((await moving({ tls, oauth2: null })).config.oauth2).toBeNull();
  expect((await endpoint.patch({ config: null })).config.tls).toBeNull();
});
