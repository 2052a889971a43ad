import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { laneOf, SHORT_LEASE } from "@/tests/pipeline/support";
import { sharedServers } from "@/tests/harness";
import { startProduct } from "@/tests/support";
import { ago, rollupsAggregated } from "./support";

/** A proxy to the shared Redis, so that the test can cut Redis off without starting its own servers. */
async function startRedisProxy() {
  const url = new URL(sharedServers().redisUrl);
  const [port, sockets] = [Number(url.port), []];
  const server = createServer((client) => {
    const upstream = connect(port, url.hostname);
    for (const socket of [client, upstream]) sockets.push(socket.on("error", () => {}));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(stop);
  url.port = String(server.address().port);
  return { url: url.href, stop };
}

test("system health reports workers, backlog and Redis, and maintenance continues without Redis", async () => {
  const redis = await startRedisProxy();
  const product = await startProduct({ env: { ...SHORT_LEASE, REDIS_URL: redis.url }, workers: 0 });
  const system = () => product.admin.stats.system();
  const [active, paused] = [await laneOf(product), await laneOf(product)];
  await product.admin.endpoints.pause({ id: paused.id });
  await paused.tenant.publishMany(2);
  const before = ago(1);
  await active.tenant.publishMany(3);

  await expect.poll(system).toMatchObject({ workers: [], redis_reachable: true, backlog: 5, due: 3 });
  expect((await system()).oldest_due_at >= before).toBe(true);
  // A publish responds without waiting for its wake-up to reach Redis.
  await expect
    .poll(async () => (await system()).queues.find(({ name }) => name === "deliver")?.waiting)
    .toBeGreaterThan(0);

  redis.stop();
  await product.sql(`
    INSERT INTO tenant_rollups (tenant_id, grain, start, counts)
    SELECT 1, grain, now() - interval '3 days', '{"succeeded": 1}' FROM unnest(enum_range(NULL::rollup_grain)) grain`);
  const worker = await product.hookhaul.startWorker();
  await expect.poll(system).toMatchObject({
    workers: [{ id: expect.stringMatching(`:${worker.pid}$`), status: "working" }],
    redis_reachable: false,
    queues: [],
    backlog: 2,
    due: 0,
    oldest_due_at: null,
    last_hour: { deliveries: { delivered: 3, pending: 2 } },
  });
  await rollupsAggregated(product);
  await expect
    .poll(() =>
      product.sql("SELECT grain FROM tenant_rollups WHERE start < now() - interval '2 days' ORDER BY 1"),
    )
    .toEqual([{ grain: "hour" }, { grain: "day" }]);

  worker.signal("SIGKILL");
  await expect.poll(system).toMatchObject({ workers: [{ status: "silent" }] });
});
