import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { gate, useProduct } from "@/tests/support";
import { dataOf, HOUR, laneOf, roundTrip, upTo } from "./support";

const product = useProduct({ webs: 2, workers: 2 });
const QUICK_RETRY = { retry_policy: { schedule_ms: [100, 100] }, circuit_breaker: false };
const SLOW_RETRY = { retry_policy: { schedule_ms: [HOUR] } };

test("events of a key go one at a time and in order, through failures, while keys are sent concurrently", async () => {
  const open = new Set();
  const overlaps = [];
  const { tenant, receiver } = await laneOf(
    product,
    async ({ json, attempt }) => {
      if (open.has(json.ordering_key)) overlaps.push(json);
      open.add(json.ordering_key);
      await sleep(5);
      open.delete(json.ordering_key);
      return json.data % 23 === 0 && attempt === 1 ? 500 : 200;
    },
    QUICK_RETRY,
  );
  await tenant.publishMany(300, (n) => ({ data: n, ordering_key: `key-${n % 10}` }));
  await tenant.settled();

  expect(overlaps).toEqual([]);
  expect(receiver.mostAtOnce).toBeGreaterThan(1);
  for (const key of upTo(10)) {
    const arrived = receiver.accepted.filter(({ json }) => json.ordering_key === `key-${key}`);
    expect(dataOf(arrived)).toEqual(upTo(30).map((n) => n * 10 + key));
    expect(arrived.map(({ json }) => json.sequence)).toEqual(upTo(30).map((n) => n + 1));
  }
});

test("publishes that race on the same keys neither deadlock nor leave gaps, and arrive by sequence", async () => {
  const { tenant, receiver } = await laneOf(product);
  const keys = upTo(20).map((n) => `key-${n}`);
  await Promise.all(
    product.hookhaul.webs.flatMap(({ url }, web) =>
      upTo(4).map(async () => {
        const client = product.clientFor(product.hookhaul.adminKey, url);
        const events = (web ? keys : keys.toReversed())
          .concat(keys[0])
          .map((ordering_key) => ({ tenant: tenant.id, type: "race", data: 0, ordering_key }));
        for (let round = 0; round < 5; round++) await client.events.publishBatch({ events });
      }),
    ),
  );
  await tenant.settled();

  for (const key of keys) {
    const sequences = receiver.requests
      .filter(({ json }) => json.ordering_key === key)
      .map(({ json }) => json.sequence);
    expect(sequences).toEqual(upTo(key === keys[0] ? 80 : 40).map((n) => n + 1));
  }
  const [{ deadlocks }] = await product.sql(
    "SELECT deadlocks::int FROM pg_stat_database WHERE datname = current_database()",
  );
  expect(deadlocks).toBe(0);
});

test("a stuck key with a long tail blocks no other, says what blocks it, and continues when that is cancelled", async () => {
  const { tenant, receiver, recorded } = await laneOf(
    product,
    ({ json }) => (json.data === 0 ? 500 : 200),
    SLOW_RETRY,
  );
  await tenant.publishMany(300, (n) => ({ data: n, ordering_key: "stuck" }));
  await tenant.publish({ data: "other key", ordering_key: "free" });
  await tenant.publish({ data: "no key" });
  await recorded(3);
  expect(dataOf(receiver.requests).sort()).toEqual([0, "no key", "other key"]);

  const pending = await tenant.deliveries({ status: "pending" });
  const first = pending.at(-1);
  expect(first).toMatchObject({ waiting_for: "retry", blocked_by: null });
  expect(pending[0]).toMatchObject({ waiting_for: "ordering", blocked_by: first.id });

  await product.admin.deliveries.cancel({ id: first.id });
  await tenant.settled();
  expect(dataOf(receiver.requests.slice(3))).toEqual(upTo(300).slice(1));
});

test("a key's next event waits for one that was cancelled in flight", async () => {
  const first = gate();
  const { tenant, receiver } = await laneOf(product, ({ json }) => (json.data === 0 ? first.opened : 200));
  await tenant.publishMany(2, (n) => ({ data: n, ordering_key: "key" }));
  await receiver.received(1);
  await product.admin.deliveries.cancel({ id: (await tenant.deliveries()).at(-1).id });
  await roundTrip(product);
  expect(receiver.requests).toHaveLength(1);

  first.open(200);
  expect((await tenant.settled()).map(({ status }) => status)).toEqual(["delivered", "cancelled"]);
});

test("a dead letter frees its key", async () => {
  const { tenant, receiver } = await laneOf(
    product,
    ({ json }) => (json.data === 0 ? 500 : 200),
    QUICK_RETRY,
  );
  await tenant.publishMany(3, (n) => ({ data: n, ordering_key: "key" }));
  await tenant.settled();
  expect(dataOf(receiver.requests)).toEqual([0, 0, 0, 1, 2]);
});

test("strict ordering serializes the whole endpoint, keyed or not", async () => {
  const answer = ({ json, attempt }) => (json.data % 20 === 0 && attempt === 1 ? 500 : 200);
  const { tenant, receiver } = await laneOf(product, answer, { ...QUICK_RETRY, ordering: "strict" });
  await tenant.publishMany(60, (n) => ({ data: n, ordering_key: n % 2 ? `key-${n % 3}` : undefined }));
  await tenant.settled();
  expect(dataOf(receiver.accepted)).toEqual(upTo(60));
  expect(receiver.mostAtOnce).toBe(1);
});

test("turning ordering off unblocks the waiting deliveries", async () => {
  const { id, tenant, receiver, recorded } = await laneOf(
    product,
    ({ json }) => (json.data === 0 ? 500 : 200),
    SLOW_RETRY,
  );
  await tenant.publishMany(20, (n) => ({ data: n, ordering_key: "key" }));
  await recorded(1);
  await product.admin.endpoints.update({ id, config: { ordering: "none" } });
  await receiver.received(20);
  expect(receiver.accepted).toHaveLength(19);
});

test("a poison event is dead-lettered with a notice, which frees its key", async () => {
  const answer = ({ json }) => (json.data === "poison" ? { status: 500, body: "cannot parse" } : 200);
  const lane = await laneOf(product, answer, { retry_policy: { schedule_ms: [100, HOUR, HOUR] } });
  const { tenant } = lane;
  await tenant.publishMany(2, (n) => ({ data: ["poison", "next"][n], ordering_key: "key" }));
  await lane.recorded(2);
  await tenant.publish({ data: "another" });
  await lane.recorded(3);

  await product.sql(
    `UPDATE pending_deliveries SET due_at = now(),
       streak = streak || jsonb_build_object('since', (streak ->> 'since')::bigint - $2::int)
     WHERE endpoint_id = $1 AND attempts > 0`,
    [uuidOf(lane.id), HOUR],
  );
  const results = (await tenant.settled()).map((each) => each.failure_reason ?? each.status);
  expect(results.reverse()).toEqual(["poison", "delivered", "delivered"]);
  expect(await lane.notices()).toEqual(["poison_event"]);
});

test("turning ordering on queues the waiting deliveries behind the one in flight", async () => {
  const first = gate();
  const answer = ({ json }) => (json.data === 0 ? first.opened : 200);
  const { id, tenant, receiver } = await laneOf(product, answer, { ordering: "none", max_concurrency: 1 });
  await tenant.publishMany(30, (n) => ({ data: n, ordering_key: "key" }));
  await receiver.received(1);
  await product.admin.endpoints.update({ id, config: { ordering: "key", max_concurrency: 10 } });
  await roundTrip(product);
  first.open(200);

  await tenant.settled();
  expect(dataOf(receiver.requests)).toEqual(upTo(30));
  expect(receiver.mostAtOnce).toBe(1);
});
