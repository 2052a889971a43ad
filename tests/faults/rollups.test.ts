import { expect, test } from "vitest";
import { laneOf, SHORT_LEASE, STATEMENTS, workerBehindProxy } from "@/tests/pipeline/support";
import { gate, startProduct, startReceiver } from "@/tests/support";
import { ONE_ATTEMPT } from "@/tests/support/history";
import { expectEqualToRaw, rollupsAggregated, rebuild } from "@/tests/stats/support";

const RETRY_TWICE = { retry_policy: { schedule_ms: [100, 100] }, circuit_breaker: false };
const ROLLUP_WRITE = /INSERT INTO endpoint_rollups/;

/** By the event's number: at once, at the second try, or never. */
const mixed = ({ json, attempt }) => [200, attempt === 1 ? 500 : 204, 404][json.data % 3];
const twoTypes = (n) => ({ data: n, type: n % 2 ? "order.paid" : "order.created" });

const attemptsLogged = (product) => async () => (await product.sql("SELECT FROM attempts")).length;

async function kill(worker) {
  worker.signal("SIGKILL");
  await worker.exited;
}

test("rollups equal the raw attempts through crashes during sending and aggregation, with two workers aggregating", async () => {
  const product = await startProduct({ env: SHORT_LEASE, workers: 0 });
  const lanes = await Promise.all([1, 2, 3].map(() => laneOf(product, mixed, RETRY_TWICE)));
  const publish = () => Promise.all(lanes.map(({ tenant }) => tenant.publishMany(90, twoTypes)));
  const settled = () => Promise.all(lanes.map(({ tenant }) => tenant.settled()));

  const { proxy, start } = await workerBehindProxy(product);
  const first = await start();
  const aggregating = proxy.hold(ROLLUP_WRITE);
  await publish();
  await aggregating.reached;
  await settled();
  expect(await product.sql("SELECT FROM endpoint_rollups")).toEqual([]);
  await expectEqualToRaw(product, {});

  const sent = lanes[0].receiver.requests.length;
  await publish();
  await lanes[0].receiver.received(sent + 20);
  await kill(first);
  await Promise.all([product.hookhaul.startWorker(), product.hookhaul.startWorker()]);
  await publish();
  await settled();
  await expectEqualToRaw(product, {});

  await rollupsAggregated(product);
  const { deliveries } = await expectEqualToRaw(product, {});
  expect(deliveries).toEqual({ delivered: 540, dead_lettered: 270, pending: 0, cancelled: 0 });
  await expectEqualToRaw(product, { tenant: lanes[0].tenant.id });
  await expectEqualToRaw(product, { tenant: lanes[1].tenant.id, event_type: "order.paid" });
  await expectEqualToRaw(product, { endpoint_id: lanes[2].id });
});

test("a lost database response while recording or aggregating counts nothing twice", async () => {
  const product = await startProduct({ workers: 0 });
  const { tenant } = await laneOf(product, mixed, RETRY_TWICE);
  const { proxy, start } = await workerBehindProxy(product);
  await start();
  const aggregating = proxy.hold(ROLLUP_WRITE);
  const outcomeLost = proxy.loseAnswer(STATEMENTS.record);
  await tenant.publishMany(30);
  await Promise.all([outcomeLost, aggregating.reached]);
  const commitLost = proxy.loseAnswer(STATEMENTS.commit);
  aggregating.release();
  await commitLost;

  await tenant.settled();
  await rollupsAggregated(product);
  expect((await expectEqualToRaw(product, {})).attempts).toEqual({ succeeded: 20, failed: 40 });
});

test("under a revoked lease an attempt is counted, and its classification is not", async () => {
  const product = await startProduct({ env: SHORT_LEASE });
  const late = gate();
  const answer = ({ json }) => late.opened.then(() => (json.data ? 200 : 404));
  const lane = await laneOf(product, answer, { ...ONE_ATTEMPT, timeout_ms: 60_000 });
  await lane.tenant.publishMany(3);
  await lane.receiver.received(3);
  const frozen = await lane.holder();
  frozen.signal("SIGSTOP");
  lane.receiver.answer = () => 200;
  await product.hookhaul.startWorker();
  await lane.tenant.settled();
  late.open();
  frozen.signal("SIGCONT");

  await expect.poll(attemptsLogged(product)).toBe(6);
  await rollupsAggregated(product);
  expect(await expectEqualToRaw(product, {})).toMatchObject({
    attempts: { succeeded: 5, failed: 1 },
    deliveries: { delivered: 3, dead_lettered: 0 },
  });
});

test("every way for a delivery to end is counted once, as a rebuild counts it", async () => {
  const product = await startProduct();
  const late = gate();
  const inFlight = await laneOf(product, () => late.opened);
  const gone = await laneOf(product, () => 410, { max_concurrency: 1 });
  const silent = await laneOf(product, () => undefined, { ...ONE_ATTEMPT, timeout_ms: 100 });
  const cut = await laneOf(product, (_request, response) => void response.destroy(), ONE_ATTEMPT);
  for (const { tenant } of [inFlight, gone, silent, cut]) await tenant.publishMany(5);
  await inFlight.receiver.received(5);
  await product.admin.deliveries.cancel({ id: (await inFlight.tenant.deliveries())[0].id });
  late.open(200);

  const waiting = await product.newTenant();
  const receiver = await startReceiver();
  const deleted = await waiting.endpoint(receiver, { paused: true });
  await waiting.endpoint(receiver, { paused: true });
  const [erased] = await waiting.publishMany(3);
  await product.admin.events.erasePayload({ id: erased.id });
  await product.admin.endpoints.delete({ id: deleted.id });
  await expect.poll(attemptsLogged(product)).toBe(16);
  await gone.tenant.settled();

  const { deliveries } = await expectEqualToRaw(product, {});
  expect(deliveries).toEqual({ delivered: 4, dead_lettered: 15, cancelled: 5, pending: 2 });
  await rollupsAggregated(product);
  const stored = () =>
    product.sql("SELECT * FROM endpoint_rollups ORDER BY grain, start, endpoint_id, event_type");
  const before = await stored();
  await rebuild(product);
  expect(await stored()).toEqual(before);

  await product.admin.tenants.delete({ id: gone.tenant.id });
  await expect.poll(() => product.sql("SELECT FROM tasks WHERE status = 'running'")).toEqual([]);
  expect((await expectEqualToRaw(product, {})).deliveries.dead_lettered).toBe(10);
});

test("a scheduled delivery's time to deliver runs from when it was due, also through a retry", async () => {
  const product = await startProduct();
  const { tenant, receiver } = await laneOf(product, mixed, RETRY_TWICE);
  const scheduledFor = Date.now() + 2000;
  const { created_at } = await tenant.publish({ data: 1, deliver_at: new Date(scheduledFor).toISOString() });
  // A publish that arrives after its time is due at once.
  const dueAt = Math.max(scheduledFor, Date.parse(created_at));
  await tenant.settled();
  const waitedMs = Date.now() - dueAt;
  const { p50 } = (await product.admin.stats.get()).totals.time_to_deliver_ms;
  expect(p50).toBeGreaterThan(0.95 * (receiver.accepted[0].at - dueAt) - 1);
  expect(p50).toBeLessThan(1.05 * waitedMs);
});
