import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { gate, useProduct } from "@/tests/support";
import { dataOf, HOUR, laneOf, roundTrip, upTo } from "./support";

const product = useProduct();

test.each([
  [
    "a paused endpoint",
    ({ id }) => product.admin.endpoints.pause({ id }),
    ({ id }) => product.admin.endpoints.resume({ id }),
  ],
  [
    "a suspended tenant",
    ({ tenant }) => product.admin.tenants.update({ id: tenant.id, status: "suspended" }),
    ({ tenant }) => product.admin.tenants.update({ id: tenant.id, status: "active" }),
  ],
])("the deliveries of %s wait, and then follow in order", async (_what, stop, resume) => {
  const lane = await laneOf(product);
  await lane.tenant.publish({ data: "before" });
  await lane.tenant.settled();
  await stop(lane);
  await lane.tenant.publishMany(20, (n) => ({ data: n, ordering_key: "key" }));
  await roundTrip(product);
  expect(lane.receiver.requests).toHaveLength(1);
  expect((await lane.tenant.deliveries())[0].waiting_for).toBe("paused");

  await resume(lane);
  await lane.tenant.settled();
  expect(dataOf(lane.receiver.requests)).toEqual(["before", ...upTo(20)]);
});

test("a 410 disables the endpoint and dead-letters pending and new deliveries alike, until it is resumed", async () => {
  const lane = await laneOf(product, () => 410);
  const { id, tenant, receiver } = lane;
  await tenant.publishMany(1000, (n) => ({ ordering_key: `key-${n % 50}` }));
  await tenant.settled();
  await tenant.publishMany(1000);
  await tenant.publishMany(200);
  const deliveries = await tenant.settled();

  expect(receiver.requests.length).toBeLessThanOrEqual(10);
  expect(new Set(deliveries.map((each) => `${each.status} ${each.failure_reason}`))).toEqual(
    new Set(["dead_lettered endpoint_disabled"]),
  );
  expect(await tenant.deliveries({ status: "dead_lettered" })).toHaveLength(2200);
  expect(await product.admin.endpoints.get({ id })).toMatchObject({
    status: "disabled",
    status_reason: expect.stringContaining("410"),
  });
  expect(await lane.notices()).toEqual(["endpoint_disabled"]);

  receiver.answer = () => 200;
  expect(await product.admin.endpoints.resume({ id })).toMatchObject({
    status: "active",
    failing_since: null,
  });
  await tenant.publish({ ordering_key: "key-0" });
  await expect.poll(() => receiver.accepted.length).toBe(1);
});

test("a late 410 from the old URL does not disable the new one", async () => {
  const old = gate();
  const answer = ({ target }) => (target === "/new" ? 200 : old.opened);
  const { id, tenant, receiver } = await laneOf(product, answer, { retry_policy: { schedule_ms: [100] } });
  await tenant.publish();
  await receiver.received(1);
  await product.admin.endpoints.update({ id, url: new URL("/new", receiver.url).href });
  await tenant.publish();
  await receiver.received(2);
  old.open(410);

  expect((await tenant.settled()).map(({ status }) => status)).toEqual(["delivered", "delivered"]);
  expect((await product.admin.endpoints.get({ id })).status).toBe("active");
});

test("what was claimed before a change is sent by the new settings a second later", async () => {
  const first = gate();
  const answer = ({ json }) => (json.data === 0 ? first.opened : 200);
  const { id, tenant, receiver } = await laneOf(product, answer, { max_concurrency: 1 });
  await tenant.publishMany(5);
  await receiver.received(1);
  // Changed directly in the database, so that no wake-up helps.
  await product.sql(
    `WITH moved AS (UPDATE endpoints SET url = $2 WHERE id = $1)
     UPDATE lanes SET revision = revision + 1 WHERE endpoint_id = $1`,
    [uuidOf(id), new URL("/new", receiver.url).href],
  );
  await sleep(1000);
  first.open(200);
  expect((await receiver.received(5)).map(({ target }) => target)).toEqual([
    "/hooks",
    ...Array(4).fill("/new"),
  ]);
});

test("five days of failure bring two warnings and then disable, each once, with crashes in between", async () => {
  const lane = await laneOf(product, () => 500, {
    circuit_breaker: false,
    retry_policy: { schedule_ms: [] },
  });

  async function fail() {
    await lane.tenant.publishMany(3);
    await lane.tenant.settled();
    return lane.notices();
  }

  async function failAfter(hours) {
    const [worker] = product.hookhaul.workers;
    worker.signal("SIGKILL");
    await worker.exited;
    await product.sql("WITH gone AS (DELETE FROM leases) UPDATE lanes SET lease_id = NULL");
    await product.sql(
      `UPDATE lanes SET state = jsonb_set(
         state || jsonb_build_object('failingSince', (state ->> 'failingSince')::bigint - $1::int), '{warned,at}',
         to_jsonb(coalesce((state #>> '{warned,at}')::bigint, 0) - $1::int), false)
       WHERE endpoint_id = $2`,
      [hours * HOUR, uuidOf(lane.id)],
    );
    await product.hookhaul.startWorker();
    return fail();
  }

  expect(await fail()).toEqual([]);
  expect(await failAfter(2)).toEqual(["endpoint_failing"]);
  expect(await failAfter(95)).toEqual(["endpoint_failing", "endpoint_last_warning"]);
  expect(await failAfter(24)).toEqual(["endpoint_failing", "endpoint_last_warning", "endpoint_disabled"]);
  expect((await product.admin.endpoints.get({ id: lane.id })).status).toBe("disabled");
});

/** Restarts the worker, with a lane that has been failing for two minutes. */
async function backdateFailure(lane) {
  await (await lane.holder()).stop();
  await product.sql(
    "UPDATE lanes SET state = state || jsonb_build_object('failingSince', $2::bigint) WHERE endpoint_id = $1",
    [uuidOf(lane.id), Date.now() - 120_000],
  );
  await product.hookhaul.startWorker();
}

test("a strict endpoint recovers after an outage, though it made only one first attempt", async () => {
  const config = {
    ordering: "strict",
    circuit_breaker: { cooldown_ms: 100 },
    retry_policy: { schedule_ms: [HOUR, HOUR] },
  };
  const lane = await laneOf(product, () => 503, config);
  await lane.tenant.publishMany(20);
  await lane.recorded(1);
  await backdateFailure(lane);
  await product.sql("UPDATE pending_deliveries SET due_at = now() WHERE endpoint_id = $1", [uuidOf(lane.id)]);
  await lane.recorded(3);

  lane.receiver.answer = () => 200;
  await lane.tenant.settled();
  expect(dataOf(lane.receiver.accepted)).toEqual(upTo(20));
});

test("an event that a low-traffic endpoint always rejects is not expedited forever", async () => {
  const answer = ({ json }) => (json.data === "bad" ? 422 : 200);
  const lane = await laneOf(product, answer, { retry_policy: { schedule_ms: [HOUR] } });
  await lane.tenant.publish({ data: "bad" });
  await lane.recorded(1);
  for (const attempts of [3, 5, 6]) {
    await backdateFailure(lane);
    await lane.tenant.publish();
    await lane.recorded(attempts);
  }
  await roundTrip(product);
  expect(dataOf(lane.receiver.requests).filter((data) => data === "bad")).toHaveLength(3);
});
