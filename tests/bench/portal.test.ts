import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startEnvironment } from "@/bench/portal/environment";
import { LIMIT_MS, timeAll } from "@/bench/portal/timing";

const { signal } = new AbortController();

test("every request of the portal's benchmark succeeds, and its filters find the seeded rows", async () => {
  const { stored, callers } = await startEnvironment(
    250,
    (resource) => (onTestFinished(() => resource.stop()), resource),
  );
  expect(stored).toMatchObject({ tenants: 20, deliveries: 4000 });

  const timings = await timeAll(callers, 1, signal);
  const large = timings.filter(({ caller }) => caller === "large tenant");
  expect(Object.fromEntries(large.map(({ request, rows }) => [request, rows]))).toMatchObject({
    "deliveries: pending": 50,
    "deliveries: unused type": 0,
    "dead letters: unused type": 0,
    "events: search for a key": 1,
  });
  expect(large.find(({ request }) => request === "dead letters: common type").rows).toBeGreaterThan(0);
}, 240_000);

test("a slow request misses, and an empty page is followed", async () => {
  const slow = async (cursor) =>
    cursor ? sleep(LIMIT_MS + 20, { data: [1], next_cursor: "more" }) : { data: [], next_cursor: "second" };
  const timings = await timeAll({ somebody: { slow } }, 1, signal);
  expect(timings).toMatchObject([{ met: false, rows: 1, untilShown: { requests: 2 } }]);
});
