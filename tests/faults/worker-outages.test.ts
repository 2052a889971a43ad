import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startServers } from "@/tests/harness";
import { gate, startProduct, startReceiver } from "@/tests/support";
import { dataOf, laneOf, upTo } from "@/tests/pipeline/support";

let servers;
beforeAll(async () => void (servers = await startServers()));
afterAll(() => servers.stop());

test.each(["flush", "freeze", "kill"])(
  "publishing, retries and edits continue after a Redis %s",
  async (fault) => {
    const product = await startProduct({ servers, webs: 2 });
    onTestFinished(() => servers.redis.restart());
    const answer = ({ attempt }) => (attempt === 1 ? 500 : 200);
    const { id, tenant, receiver } = await laneOf(product, answer, { retry_policy: { schedule_ms: [100] } });
    await servers.redis[fault]();

    await tenant.publishMany(3);
    await tenant.settled();
    await product.admin.endpoints.pause({ id });
    await tenant.publish({ data: 3 });
    await product.admin.endpoints.resume({ id });
    await tenant.settled();
    expect(dataOf(receiver.accepted).sort()).toEqual(upTo(4));
    for (const each of [...product.hookhaul.webs, ...product.hookhaul.workers]) {
      expect((await fetch(`${each.url}/readyz`)).status).toBe(200);
      expect(await each.stop()).toMatchObject({ code: 0 });
    }
  },
);

test("no process routes or sends by an old subscription, URL or secret, even without Redis", async () => {
  const product = await startProduct({ servers, webs: 2 });
  onTestFinished(() => servers.redis.restart());
  await servers.redis.kill();
  const { id, tenant, receiver } = await laneOf(product);
  const elsewhere = product.clientFor(product.hookhaul.adminKey, product.hookhaul.webs[1].url);
  const publish = (type) => elsewhere.events.publish({ tenant: tenant.id, type, data: 0 });
  await publish("old");
  await tenant.settled();

  const moved = await startReceiver();
  await product.admin.endpoints.update({ id, url: moved.url, event_types: ["new"] });
  const { secret } = await product.admin.endpoints.rotateSecret({ id, grace_s: 0 });
  expect([(await publish("old")).matched_endpoints, (await publish("new")).matched_endpoints]).toEqual([
    0, 1,
  ]);
  const [request] = await moved.received(1);
  expect(request.verify(secret).type).toBe("new");
  expect(request.headers["webhook-signature"]).not.toContain(" ");
  expect(receiver.requests).toHaveLength(1);
});

test("outcomes wait out a Postgres crash, so nothing is sent twice", async () => {
  const product = await startProduct({ servers });
  const responses = gate();
  const { tenant, receiver } = await laneOf(product, () => responses.opened);
  await tenant.publishMany(50);
  await receiver.received(10);
  await servers.postgres.kill();
  responses.open(200);
  await expect.poll(async () => (await fetch(`${product.hookhaul.workers[0].url}/readyz`)).status).toBe(503);
  await servers.postgres.restart();

  expect((await tenant.settled()).map(({ attempt_count }) => attempt_count)).toEqual(Array(50).fill(1));
  expect(receiver.requests).toHaveLength(50);
  expect(product.loggedErrors()).toEqual([]);
});

test("a retry keeps its time with the database in New York and the processes in Tokyo", async () => {
  const product = await startProduct({ servers, env: { TZ: "Asia/Tokyo" }, webs: 0, workers: 0 });
  const name = new URL(product.hookhaul.databaseUrl).pathname.slice(1);
  await product.sql(`ALTER DATABASE "${name}" SET timezone = 'America/New_York'`);
  await Promise.all([product.hookhaul.startWeb(), product.hookhaul.startWorker()]);
  const answer = ({ attempt }) => (attempt === 1 ? 500 : 200);
  const { id, tenant, receiver } = await laneOf(product, answer, { retry_policy: { schedule_ms: [1000] } });
  await tenant.publish();

  const [first, retry] = await receiver.received(2);
  expect(retry.at - first.at).toBeGreaterThanOrEqual(800);
  const [{ delivered_at }] = await tenant.settled();
  const { updated_at } = await product.admin.endpoints.update({ id, description: "edited" });
  const [stored] = await product.sql("SELECT updated_at FROM endpoints");
  for (const time of [delivered_at, updated_at, stored.updated_at]) {
    expect(Math.abs(new Date(time) - Date.now())).toBeLessThan(600_000);
  }
});
