import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { useSharedProduct } from "@/tests/support";
import { dataOf, HOUR, laneOf, roundTrip, upTo } from "./support";

const product = useSharedProduct();
const LONG_COOLDOWN = { failures: 5, cooldown_ms: 300_000 };

test("an open circuit costs no requests, and says so", async () => {
  const lane = await laneOf(product, () => 503, { circuit_breaker: LONG_COOLDOWN, max_concurrency: 1 });
  await lane.tenant.publishMany(100, (n) => ({ type: `type.${n % 7}` }));
  await lane.recorded(5);
  await lane.tenant.publish({ type: "yet.another" });
  await roundTrip(product);

  expect(lane.receiver.requests).toHaveLength(5);
  const waits = (await lane.tenant.deliveries()).map(({ waiting_for }) => waiting_for);
  expect(new Set(waits)).toEqual(new Set(["circuit_open"]));
});

test("probes use no retries and back off, and then the backlog resumes gradually and in key order", async () => {
  const config = {
    circuit_breaker: { failures: 3, cooldown_ms: 100 },
    retry_policy: { schedule_ms: [HOUR] },
  };
  const { tenant, receiver } = await laneOf(product, () => 503, config);
  await tenant.publishMany(60, (n) => ({ data: n, ordering_key: `key-${n % 3}` }));

  const probes = (await receiver.received(3 + 4)).slice(3);
  expect(probes[3].at - probes[2].at).toBeGreaterThanOrEqual(800);
  const failed = receiver.requests.length;
  receiver.mostAtOnce = 0;
  const atOnce = [];
  receiver.answer = () => {
    atOnce.push(receiver.inFlight);
    return sleep(20, 200);
  };

  expect((await tenant.settled()).every(({ status }) => status === "delivered")).toBe(true);
  expect(receiver.requests).toHaveLength(failed + 60);
  expect(atOnce.slice(0, 2)).toEqual([1, 1]);
  for (const key of upTo(3)) {
    expect(dataOf(receiver.accepted).filter((n) => n % 3 === key)).toEqual(upTo(20).map((n) => n * 3 + key));
  }
});

test("closing the circuit expedites the retries that were hours away", async () => {
  const config = {
    circuit_breaker: { failures: 5, cooldown_ms: 200 },
    retry_policy: { schedule_ms: [24 * HOUR] },
  };
  const lane = await laneOf(product, () => 500, config);
  await lane.tenant.publishMany(8);
  await lane.recorded(8);
  lane.receiver.answer = () => 200;

  expect((await lane.tenant.settled()).map(({ status }) => status)).toEqual(Array(8).fill("delivered"));
  expect((await product.admin.endpoints.get({ id: lane.id })).failing_since).toBeNull();
});

test("one event type that always fails does not hold the circuit open for the others", async () => {
  const answer = ({ json }) => (json.type === "broken" ? 500 : 200);
  const lane = await laneOf(product, answer, {
    circuit_breaker: LONG_COOLDOWN,
    retry_policy: { schedule_ms: [HOUR] },
  });
  await lane.tenant.publishMany(300, () => ({ type: "broken" }));
  await expect.poll(async () => (await lane.row()).state?.open).toBeDefined();

  await lane.tenant.publishMany(600, (n) => ({ type: n % 100 === 50 ? "fine" : "broken" }));
  await expect.poll(() => lane.receiver.accepted.length).toBe(6);
});

test("events that the receiver rejects as bad never open the circuit", async () => {
  const answer = ({ json }) => (json.data < 100 ? 422 : 200);
  const { tenant, receiver } = await laneOf(product, answer, { circuit_breaker: LONG_COOLDOWN });
  await tenant.publishMany(101);
  await expect.poll(() => dataOf(receiver.accepted)).toEqual([100]);
});

test("fixing the endpoint probes at once", async () => {
  const lane = await laneOf(product, ({ target }) => (target === "/fixed" ? 200 : 404), {
    circuit_breaker: LONG_COOLDOWN,
    retry_policy: { schedule_ms: [HOUR] },
  });
  await lane.tenant.publishMany(30);
  await expect.poll(async () => (await lane.row()).state?.open).toBeDefined();

  await product.admin.endpoints.update({ id: lane.id, url: new URL("/fixed", lane.receiver.url).href });
  expect((await lane.tenant.settled()).every(({ status }) => status === "delivered")).toBe(true);
});

test("a probe that is rejected as a bad event lets the other events through", async () => {
  const lane = await laneOf(product, () => 503, { circuit_breaker: LONG_COOLDOWN, max_concurrency: 1 });
  await lane.tenant.publishMany(20);
  await lane.recorded(5);
  lane.receiver.answer = ({ json }) => (json.data === 19 ? 422 : 200);
  await product.admin.endpoints.resume({ id: (await product.admin.endpoints.pause({ id: lane.id })).id });
  await expect.poll(() => lane.receiver.accepted.length).toBe(19);
  expect(lane.receiver.requests[5].json.data).toBe(19);
});

test("a replayed delivery is the one that probes", async () => {
  const lane = await laneOf(product, () => 503, { circuit_breaker: LONG_COOLDOWN, max_concurrency: 1 });
  await lane.tenant.publishMany(10);
  await lane.recorded(5);
  await product.admin.deliveries.replay({ id: (await lane.tenant.deliveries()).at(-2).id });
  expect((await lane.receiver.received(6))[5].json.data).toBe(1);
});
