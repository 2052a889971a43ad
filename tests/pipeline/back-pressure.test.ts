import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { gate, useSharedProduct } from "@/tests/support";
import { HOUR, laneOf, never, roundTrip } from "./support";

const product = useSharedProduct();

test("a rate limit holds across workers, after its burst", async () => {
  const { tenant, receiver } = await laneOf(product, undefined, { rate_limit: { per_second: 20, burst: 5 } });
  const start = Date.now();
  await Promise.all(Array.from({ length: 35 }, () => tenant.publish()));

  (await receiver.received(35)).forEach(({ at }, index) => {
    expect(at - start).toBeGreaterThanOrEqual((index + 1 - 5) * 50);
  });
});

test.each([
  ["seconds", () => "2"],
  ["a date", () => new Date(Date.now() + 3000).toUTCString()],
])("Retry-After as %s delays the whole endpoint", async (_form, header) => {
  const lane = await laneOf(product, undefined, { retry_policy: { schedule_ms: [100] } });
  const { tenant, receiver } = lane;
  receiver.answer = () =>
    receiver.requests.length > 1 ? 200 : { status: 429, headers: { "retry-after": header() } };
  await tenant.publish();
  await lane.recorded(1);
  await tenant.publish();

  const [rejected, ...later] = await receiver.received(3);
  for (const { at } of later) expect(at - rejected.at).toBeGreaterThanOrEqual(2000);
});

test("Retry-After is ignored when it is invalid, and capped at an hour", async () => {
  const answer = ({ json, attempt }) =>
    attempt > 1 ? 200 : { status: 503, headers: { "retry-after": json.data } };
  const lane = await laneOf(product, answer, { retry_policy: { schedule_ms: [100] } });
  await lane.tenant.publish({ data: "soon 2099" });
  await lane.tenant.settled();

  await lane.tenant.publish({ data: "999999999" });
  await lane.recorded(3);
  const [{ next_attempt_at }] = await lane.tenant.deliveries();
  expect((Date.parse(next_attempt_at) - Date.now()) / HOUR).toBeCloseTo(1, 1);
});

test("concurrency falls on overload and climbs back", async () => {
  const config = { max_concurrency: 8, circuit_breaker: false, retry_policy: { schedule_ms: [HOUR] } };
  const lane = await laneOf(product, () => sleep(20, 503), config);
  const { tenant, receiver } = lane;
  await tenant.publishMany(24);
  await lane.recorded(24);

  const atOnce = [];
  receiver.answer = () => {
    atOnce.push(receiver.inFlight);
    return sleep(50, 200);
  };
  await tenant.publishMany(600);
  await expect.poll(() => Math.max(...atOnce)).toBe(8);
  expect(atOnce[0]).toBe(1);
  expect(Math.max(...atOnce.slice(0, 3))).toBeLessThanOrEqual(2);
});

test("slots refill one by one, so a hanging request holds up no other", async () => {
  const answer = ({ json }) => (json.data === 0 ? never() : 200);
  const { tenant, receiver } = await laneOf(product, answer, { max_concurrency: 2, timeout_ms: 60_000 });
  await tenant.publishMany(100);
  await expect.poll(() => receiver.accepted.length).toBe(99);
});

test("retries leave a slot free for first attempts", async () => {
  const retries = gate();
  const answer = ({ json, attempt }) => (json.data === "fresh" ? 200 : attempt === 1 ? 500 : retries.opened);
  const config = { circuit_breaker: false, retry_policy: { schedule_ms: [100] }, timeout_ms: 60_000 };
  const { tenant, receiver } = await laneOf(product, answer, config);
  await tenant.publishMany(30);
  await receiver.received(30 + 8);
  await roundTrip(product);
  expect(receiver.inFlight).toBe(8);

  await tenant.publish({ data: "fresh" });
  await expect.poll(() => receiver.accepted.length).toBe(1);
  retries.open(200);
});

test("Retry-After counts although the circuit breaker was reset meanwhile, and does not bind a new URL", async () => {
  const response = gate();
  const answer = ({ target }) => (target === "/new" ? 200 : response.opened);
  const lane = await laneOf(product, answer, { retry_policy: { schedule_ms: [100] } });
  await lane.tenant.publish();
  await lane.receiver.received(1);
  await product.admin.endpoints.rotateSecret({ id: lane.id });
  await roundTrip(product);
  response.open({ status: 429, headers: { "retry-after": "3600" } });
  await lane.recorded(1);
  await lane.tenant.publish();
  await roundTrip(product);
  expect(lane.receiver.requests).toHaveLength(1);

  await product.admin.endpoints.update({ id: lane.id, url: new URL("/new", lane.receiver.url).href });
  await expect.poll(() => lane.receiver.accepted.length).toBeGreaterThan(0);
});
