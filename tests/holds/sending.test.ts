import { afterAll, expect, test } from "vitest";
import { dataOf, laneOf, roundTrip, upTo } from "@/tests/pipeline/support";
import { gate, useProduct } from "@/tests/support";
import { hold, publishTypes, waitReasons } from "./support";

const product = useProduct({ workers: 2 });
afterAll(() => expect(product.loggedErrors()).toEqual([]));

const holdBad = ({ tenant }) => hold(product, { tenant: tenant.id, event_type: "bad" });
const inBatches = ({ requests }) => requests.map(({ json }) => json.map(({ data }) => data));

/** Publishes to a paused endpoint, so that the lane finds all the events at once. */
async function withBacklog(lane, publish) {
  await product.admin.endpoints.pause({ id: lane.id });
  await publish();
  await product.admin.endpoints.resume({ id: lane.id });
}

test("other deliveries go on unless they are ordered behind a held one, and a release keeps the order", async () => {
  const lane = await laneOf(product);
  const { tenant, receiver } = lane;
  const placed = await holdBad(lane);
  await publishTypes(tenant, ["good", "bad", "good", "bad", "good"], { ordering_key: "k" });
  await tenant.publish({ type: "good", data: "unordered" });
  await placed.parked(2);
  await expect.poll(() => waitReasons(tenant)).toEqual(["hold", "ordering", "hold", "ordering"]);
  expect(dataOf(receiver.requests).sort()).toEqual([0, "unordered"]);

  await placed.release();
  expect((await tenant.settled()).map(({ attempt_count }) => attempt_count)).toEqual(Array(6).fill(1));
  expect(dataOf(receiver.requests.slice(2))).toEqual([1, 2, 3, 4]);
});

test("an empty selection pauses every tenant, and publishing goes on", async () => {
  const lanes = [await laneOf(product), await laneOf(product)];
  const placed = await hold(product, {});
  for (const { tenant } of lanes) await tenant.publishMany(20);
  await placed.parked(40);
  expect(lanes.flatMap(({ receiver }) => receiver.requests)).toEqual([]);
  await placed.release();
  for (const { receiver } of lanes) await receiver.received(20);
});

test("deliveries that were claimed and queued stay unsent, and are released at the endpoint's pace", async () => {
  const { opened, open } = gate();
  const lane = await laneOf(product, () => opened.then(() => 200), { max_concurrency: 2 });
  await withBacklog(lane, () => publishTypes(lane.tenant, Array(300).fill("bad")));
  await lane.receiver.received(2);
  const placed = await holdBad(lane);
  await lane.tenant.publish({ type: "good" });
  await expect
    .poll(async () => (await product.sql("SELECT FROM pending_deliveries WHERE hold_id IS NOT NULL")).length)
    .toBeGreaterThan(290);
  open();
  await lane.recorded(3);
  await placed.parked(298);
  expect(lane.receiver.requests.map(({ json }) => json.type)).toEqual(["bad", "bad", "good"]);

  await placed.release();
  await lane.tenant.settled();
  expect([lane.receiver.requests.length, lane.receiver.mostAtOnce]).toEqual([301, 2]);
});

test("a delivery waits for the last of the holds that match it", async () => {
  const lane = await laneOf(product);
  const [byType, byTag] = [await holdBad(lane), await hold(product, { tag: "batch-7" })];
  await lane.tenant.publish({ type: "bad", data: "both", tags: ["batch-7"] });
  await lane.tenant.publish({ type: "bad", data: "type" });
  await byType.parked(2);
  await byType.release();
  await byTag.parked(1);
  await lane.recorded(1);
  expect(dataOf(lane.receiver.requests)).toEqual(["type"]);
  await byTag.release();
  expect(dataOf(await lane.receiver.received(2))).toEqual(["type", "both"]);
});

test("a held retry spends no attempt, even if it is sent now", async () => {
  const lane = await laneOf(product, () => 500, { retry_policy: { schedule_ms: [3_600_000] } });
  await lane.tenant.publish({ type: "bad" });
  await lane.recorded(1);
  const placed = await holdBad(lane);
  const [{ id }] = await lane.tenant.deliveries();
  expect(await product.admin.deliveries.replay({ id })).toMatchObject({
    id,
    waiting_for: "hold",
    next_attempt_at: null,
  });
  await placed.parked(1);
  expect(lane.receiver.requests).toHaveLength(1);
  lane.receiver.answer = () => 200;
  await placed.release();
  expect(await lane.tenant.settled()).toMatchObject([{ status: "delivered", attempt_count: 2 }]);
});

test("replays of the events of a held period are held, though they are created after it", async () => {
  const lane = await laneOf(product);
  const { tenant, receiver } = lane;
  await tenant.publishMany(2);
  const [{ id, created_at }] = await tenant.settled();
  const until = new Date(Date.parse(created_at) + 1).toISOString();
  const placed = await hold(product, { tenant: tenant.id, until });
  await product.admin.replays.create({
    tenant: tenant.id,
    since: "2020-01-01T00:00:00Z",
    include: ["delivered"],
  });
  await placed.parked(2);
  await product.admin.deliveries.replay({ id });
  await placed.parked(3);
  expect(receiver.requests).toHaveLength(2);
  await placed.release();
  await receiver.received(5);
});

test("a held delivery is never a probe", async () => {
  const config = { circuit_breaker: { failures: 1 }, retry_policy: { schedule_ms: [3_600_000] } };
  const lane = await laneOf(product, () => 503, config);
  const { tenant, receiver } = lane;
  await tenant.publish({ type: "good", data: "first" });
  await expect.poll(async () => (await lane.row()).state?.open).toBeDefined();
  const placed = await holdBad(lane);
  await publishTypes(tenant, ["bad", "bad"]);
  receiver.answer = () => 200;
  await product.admin.endpoints.pause({ id: lane.id });
  await product.admin.endpoints.resume({ id: lane.id });
  await placed.parked(2);
  await lane.recorded(2);
  expect(dataOf(receiver.requests)).toEqual(["first", "first"]);
  await placed.release();
  await receiver.received(4);
});

test("a batch ends before the first held event of its ordering key", async () => {
  const lane = await laneOf(product, undefined, {
    batch: { max_events: 10, wait_ms: 0 },
    max_concurrency: 1,
  });
  const placed = await holdBad(lane);
  // More than one claim reads, so that the held event is found as a member of a batch.
  const types = upTo(16).map((n) => (n === 13 ? "bad" : "good"));
  await withBacklog(lane, () => publishTypes(lane.tenant, types, { ordering_key: "k" }));
  await lane.recorded(13);
  await placed.parked(1);
  expect(inBatches(lane.receiver).flat()).toEqual(upTo(13));
  await placed.release();
  await lane.tenant.settled();
  expect(inBatches(lane.receiver).flat()).toEqual(upTo(16));
});

test("a held event neither supersedes another, nor is superseded", async () => {
  const lane = await laneOf(product, undefined, { compaction: true });
  const { tenant, receiver } = lane;
  const placed = await hold(product, { tenant: tenant.id, tag: "bad" });
  await withBacklog(lane, () =>
    tenant.publishMany(4, (n) => ({ data: n, ordering_key: "k", tags: n === 2 ? ["bad"] : [] })),
  );
  await placed.parked(1);
  await expect.poll(() => waitReasons(tenant)).toEqual(["hold", "ordering"]);
  expect(dataOf(receiver.requests)).toEqual([1]);
  await placed.release();
  await tenant.settled();
  expect(dataOf(receiver.requests)).toEqual([1, 3]);
});

test("a pull returns no held delivery, and a release ends a long poll", async () => {
  const tenant = await product.newTenant();
  const { id } = await product.admin.endpoints.create({
    tenant: tenant.id,
    kind: "pull",
    event_types: ["*"],
  });
  const pull = async (wait_s) =>
    (await product.admin.endpoints.pull({ id, wait_s, limit: 1 })).data.map(
      ({ body }) => JSON.parse(body).data,
    );
  const placed = await holdBad({ tenant });
  await publishTypes(tenant, ["bad", "good"], { ordering_key: "k" });
  await publishTypes(tenant, [...Array(300).fill("bad"), "good"]);
  expect(await pull(0)).toEqual([300]);
  expect(await pull(0)).toEqual([]);
  const waiting = pull(20);
  await placed.release();
  expect(await waiting).toEqual([0]);
});

test("a held delivery can be canceled, which lets its ordering key go on", async () => {
  const lane = await laneOf(product);
  const placed = await holdBad(lane);
  await publishTypes(lane.tenant, ["bad", "good"], { ordering_key: "k" });
  await placed.parked(1);
  const [{ id }] = await lane.tenant.deliveries({ event_type: "bad" });
  await product.admin.deliveries.cancel({ id });
  await lane.tenant.settled();
  await placed.release();
  await roundTrip(product);
  expect(dataOf(lane.receiver.requests)).toEqual([1]);
});

test("deleting a tenant removes its hold, and does not widen it", async () => {
  const { tenant } = await laneOf(product);
  await hold(product, { tenant: tenant.id });
  await product.admin.tenants.delete({ id: tenant.id });
  await expect.poll(async () => (await product.admin.holds.list({})).data).toEqual([]);
  await roundTrip(product);
});
