import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import https from "node:https";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { issue } from "./certificates";
import { startDnsStub } from "./dns-stub";
import { canListenOn, httpReceiver, listen, pourForever, rawReceiver } from "./support";

const root = await issue();
const folder = await mkdtemp(join(tmpdir(), "hookhaul-ca-"));
await writeFile(join(folder, "root.pem"), root.cert);
const dns = await startDnsStub({ "secure.test": { addresses: ["127.0.0.1"] } });
afterAll(async () => {
  dns.close();
  await rm(folder, { recursive: true });
});

const product = useProduct({
  env: {
    HOOKHAUL_ALLOW_NETWORKS: "127.0.0.1/32",
    HOOKHAUL_DNS_SERVERS: dns.server,
    NODE_EXTRA_CA_CERTS: join(folder, "root.pem"),
  },
});

const ONE_RETRY = { retry_policy: { schedule_ms: [100] } };

async function publishAndSettle(tenant) {
  await tenant.publish();
  const [{ id }] = await tenant.settled();
  return product.admin.deliveries.get({ id });
}

async function deliveryTo(receiver, config = {}) {
  const tenant = await product.newTenant();
  await tenant.endpoint(receiver, { config: { ...ONE_RETRY, ...config } });
  return publishAndSettle(tenant);
}

async function secureReceiver(fields) {
  const { key, cert } = await issue({ issuer: root, names: ["secure.test"], ...fields });
  const { port } = await listen(https.createServer({ key, cert }, (_, response) => response.end()));
  return { url: `https://secure.test:${port}` };
}

async function closedPort() {
  const gone = await listen(net.createServer());
  await once(gone.server.close(), "close");
  return gone;
}

test.each([
  ["dns_not_found", "nowhere.test has no address", () => ({ url: "https://nowhere.test" })],
  ["connection_refused", "was refused", closedPort],
  [
    "connection_reset",
    "closed the connection",
    () => listen(net.createServer((socket) => socket.once("data", () => socket.resetAndDestroy()))),
  ],
  ["certificate_expired", "on 3 May 2024", () => secureReceiver({ notAfter: new Date("2024-05-03") })],
  [
    "certificate_incomplete_chain",
    "intermediate",
    async () => secureReceiver({ issuer: await issue({ issuer: root }) }),
  ],
  ["redirect", "/moved", () => startReceiver(() => ({ status: 308, headers: { location: "/moved" } }))],
])("%s shows in the attempts and is retried", async (error_type, words, start) => {
  const attempt = { error_type, error: expect.stringContaining(words) };
  expect(await deliveryTo(await start())).toMatchObject({
    status: "dead_lettered",
    attempts: [attempt, attempt],
  });
});

test("a receiver that never responds times out at the endpoint's timeout_ms", async () => {
  const { attempts } = await deliveryTo(await rawReceiver(() => {}), { timeout_ms: 1000 });
  const attempt = { error_type: "timeout", error: expect.stringContaining("within 1 s"), http_status: null };
  expect(attempts).toMatchObject([attempt, attempt]);
});

test("delivers over TLS from a CA in NODE_EXTRA_CA_CERTS, and logs the phases", async () => {
  const { status, attempts } = await deliveryTo(await secureReceiver());
  expect(status).toBe("delivered");
  expect(Object.keys(attempts[0].timing).sort()).toEqual(["connect_ms", "dns_ms", "first_byte_ms", "tls_ms"]);
});

test("200 with an endless body is delivered once, with 4 KiB of it logged", async () => {
  const receiver = await startReceiver((_, response) => pourForever(response));
  expect(await deliveryTo(receiver)).toMatchObject({
    status: "delivered",
    attempts: [{ http_status: 200, response_body: "x".repeat(4096) }],
  });
  expect(receiver.requests).toHaveLength(1);
  await expect.poll(() => receiver.inFlight).toBe(0);
});

test("the request target arrives unchanged, and credentials as Basic auth", async () => {
  const receiver = await startReceiver();
  const target = "/x/../a%2Fb?sig=a%2Bb%3D&k=1&k=2&q='".padEnd(2000, "z");
  const delivery = await deliveryTo({ url: ` http://u:p%40ssword@127.0.0.1:${receiver.port}${target} ` });
  const basic = btoa("u:p@ssword");
  expect(receiver.requests).toMatchObject([{ target, headers: { authorization: `Basic ${basic}` } }]);
  for (const secret of ["p@ssword", "p%40ssword", basic]) {
    expect(JSON.stringify(delivery) + product.hookhaul.logs()).not.toContain(secret);
  }
});

test("a name that turns private after saving is never connected to, by any kind of request", async ({
  skip,
}) => {
  skip(!(await canListenOn("127.0.0.2")));
  const receiver = await startReceiver(() => ({ status: 200, headers: { connection: "close" } }));
  const canary = await httpReceiver(undefined, "127.0.0.2", receiver.port);
  const record = (dns.zone["turns.test"] = { addresses: ["127.0.0.1"], ttl: 1 });
  const url = `http://turns.test:${receiver.port}`;
  const tenant = await product.newTenant();
  const { id } = await tenant.endpoint({ url }, { config: ONE_RETRY });
  expect((await publishAndSettle(tenant)).status).toBe("delivered");

  record.addresses = ["127.0.0.2"];
  const blocked = {
    error_type: "address_blocked",
    error: expect.stringContaining("HOOKHAUL_ALLOW_NETWORKS"),
  };
  await expect.poll(async () => (await publishAndSettle(tenant)).attempts).toMatchObject([blocked, blocked]);
  const tested = await product.admin.endpoints.test({ id });
  expect(tested).toMatchObject(blocked);
  expect(tested.error).not.toContain("127.");

  const unverified = await tenant.endpoint({ url: `${url}/other` }, { verify_url: true });
  const verified = await product.request("POST", `/v1/endpoints/${unverified.id}/verify`);
  expect(verified.text).toContain("HOOKHAUL_ALLOW_NETWORKS");
  expect(canary.connections).toBe(0);
});

test("an address outside the allowed networks, or the port of its own Postgres, is rejected on saving", async () => {
  const tenant = await product.newTenant();
  const postgres = `http://127.0.0.1:${new URL(product.hookhaul.databaseUrl).port}`;
  for (const url of ["https://2130706434", "https://[::ffff:127.0.0.2]", postgres]) {
    await expect(tenant.endpoint({ url })).rejects.toMatchObject({
      status: 422,
      errors: [{ field: "url", message: expect.stringContaining("HOOKHAUL_ALLOW_NETWORKS") }],
    });
  }
});
