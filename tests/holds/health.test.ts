import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { createScheduledNotices } from "@/lib/features/notices/jobs";
import { scrape } from "@/tests/metrics/support";
import { useRuntime } from "@/tests/notices/support";
import { laneOf } from "@/tests/pipeline/support";
import { DAY, HOUR, MINUTE, writeHistory } from "@/tests/stats/support";
import { useProduct } from "@/tests/support";
import { keepWithinOneMonth } from "@/tests/support/calendar";
import { reportableMonths } from "@/lib/contract/schemas/sla";
import { hold } from "./support";

const product = useProduct();
const runtime = useRuntime(product);
keepWithinOneMonth();

/** Queues one ordering key's deliveries as if they were published ten minutes ago. */
async function publishedLongAgo(lane, types) {
  await writeHistory(
    product,
    lane,
    types.map((type, n) => ({ type, agoMs: 10 * MINUTE - n, status: "pending" })),
  );
  await product.sql(
    `WITH woken AS (UPDATE lanes SET wake_at = now() WHERE endpoint_id = $1)
     INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, due_at, chain)
     SELECT id, endpoint_id, event_id, tenant_id, event_type, 2, now() - interval '10 minutes', 'k'
     FROM deliveries WHERE endpoint_id = $1 ORDER BY id`,
    [uuidOf(lane.id)],
  );
}

test("held deliveries, and those behind them, are no backlog and not the receiver's miss", async () => {
  const lane = await laneOf(product);
  const tenant = lane.tenant.id;
  const placed = await hold(product, { tenant, event_type: "bad" });
  await publishedLongAgo(lane, ["bad", "good", "good"]);
  await placed.parked(1);

  const names = ["held_deliveries", "backlog", "oldest_due_seconds", "tenants_late"];
  const gauges = async () => {
    const { sum } = await scrape(product, product.hookhaul.webs[0]);
    return names.map((name) => sum(`hookhaul_${name}`));
  };
  await expect.poll(gauges).toEqual([1, 0, 0, 0]);
  expect((await product.admin.stats.endpoints({ tenant })).data).toMatchObject([
    { problem: null, backlog: 0 },
  ]);

  await placed.release();
  await lane.tenant.settled();
  const reports = await Promise.all(
    reportableMonths(Date.now())
      .slice(0, 2)
      .map((month) => product.admin.stats.sla({ tenant, month })),
  );
  const total = (name) => reports.reduce((sum, { data }) => sum + data[0][`missed_by_${name}`], 0);
  expect(["suspension", "receiver", "hookhaul"].map(total)).toEqual([3, 0, 0]);
});

test("a long hold does not run out a failing endpoint's five days", async () => {
  const lane = await laneOf(product, () => 503, { retry_policy: { schedule_ms: [DAY] } });
  const status = async () => (await product.admin.endpoints.get({ id: lane.id })).status;
  const placed = await hold(product, { tenant: lane.tenant.id });
  await lane.tenant.publish();
  await placed.parked(1);
  const [worker] = product.hookhaul.workers;
  worker.signal("SIGTERM");
  await worker.exited;
  const now = Date.now();
  const state = {
    ...(await lane.row()).state,
    mendsAtFailure: 0,
    failingSince: now - 10 * DAY,
    lastFailure: { at: now - 6 * DAY, type: "http_status", message: "503" },
    warned: { count: 2, at: now - 6 * DAY },
  };
  await product.sql("UPDATE lanes SET state = $2 WHERE endpoint_id = $1", [uuidOf(lane.id), state]);
  await createScheduledNotices(runtime, now);
  expect(await status()).toBe("active");

  await placed.release();
  const next = await product.hookhaul.startWorker();
  await lane.recorded(1);
  next.signal("SIGTERM");
  await next.exited;
  await createScheduledNotices(runtime, now + 4 * DAY);
  expect(await status()).toBe("active");
  await createScheduledNotices(runtime, now + 5 * DAY + HOUR);
  expect(await status()).toBe("disabled");
});
