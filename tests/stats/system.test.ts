import { expect, onTestFinished, test } from "vitest";
import { laneOf, SHORT_LEASE } from "@/tests/pipeline/support";
import { startServers } from "@/tests/harness";
import { startProduct } from "@/tests/support";
import { ago, folded } from "./support";

test("system health follows the workers, the work and Redis, and upkeep goes on without Redis", async () => {
  const servers = await startServers();
  onTestFinished(() => servers.stop());
  const product = await startProduct({ servers, env: SHORT_LEASE, workers: 0 });
  const system = () => product.admin.stats.system();
  const [active, paused] = [await laneOf(product), await laneOf(product)];
  await product.admin.endpoints.pause({ id: paused.id });
  await paused.tenant.publishMany(2);
  const before = ago(1);
  await active.tenant.publishMany(3);

  await expect.poll(system).toMatchObject({ workers: [], redis_reachable: true, backlog: 5, due: 3 });
  expect((await system()).oldest_due_at >= before).toBe(true);
  // A publish is answered without waiting for its wake-up to reach Redis.
  await expect
    .poll(async () => (await system()).queues.find(({ name }) => name === "deliver")?.waiting)
    .toBeGreaterThan(0);

  await servers.redis.kill();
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
  await folded(product);
  await expect
    .poll(() =>
      product.sql("SELECT grain FROM tenant_rollups WHERE start < now() - interval '2 days' ORDER BY 1"),
    )
    .toEqual([{ grain: "hour" }, { grain: "day" }]);

  worker.signal("SIGKILL");
  await expect.poll(system).toMatchObject({ workers: [{ status: "silent" }] });
});
