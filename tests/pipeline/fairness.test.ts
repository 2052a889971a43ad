import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { FairShare } from "@/lib/pipeline/delivery/lanes/fair-share";
import { createWorkerCapacity } from "@/lib/pipeline/delivery/lanes/worker-capacity";
import { RawJson } from "@/sdk";
import { uuidOf } from "@/lib/contract/ids";
import { gate, startReceiver } from "@/tests/support";
import {
  laneOf,
  never,
  openTransaction,
  roundTrip,
  upTo,
  workerBehindProxy,
  useProductWithoutWorkers,
} from "./support";

const product = useProductWithoutWorkers();

const HANGING = { timeout_ms: 60_000, max_concurrency: 200 };

async function hangingTenant(endpoints) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(never)]);
  for (let n = 0; n < endpoints; n++) await tenant.endpoint(receiver, { config: HANGING });
  return { tenant, receiver };
}

test("tenants that hang cannot take every socket, however many they ask for", async () => {
  await product.hookhaul.startWorker({ HOOKHAUL_WORKER_SLOTS: "100" });
  const first = await hangingTenant(10);
  await first.tenant.publishMany(200);
  await first.receiver.received(57);
  const second = await hangingTenant(10);
  await second.tenant.publishMany(200);
  await second.receiver.received(12);

  const quiet = await laneOf(product);
  await quiet.tenant.publishMany(50);
  await quiet.tenant.settled();
  // Of 80 slots for first attempts, less a reserve of 8, each tenant takes four fifths of what it finds.
  expect([first.receiver.requests.length, second.receiver.requests.length]).toEqual([57, 12]);
});

test("slots are granted round-robin by tenant, not by endpoint or backlog", async () => {
  const receiver = await startReceiver();
  const [big, small] = [await product.newTenant(), await product.newTenant()];
  for (let n = 0; n < 20; n++) await big.endpoint(receiver);
  await small.endpoint(receiver);
  await big.publishMany(100, () => ({ data: "big" }));
  await small.publishMany(100, () => ({ data: "small" }));
  await product.hookhaul.startWorker({ HOOKHAUL_WORKER_SLOTS: "10" });
  await small.settled();

  // By endpoint or by age, the small tenant would finish among the last of the 2,100.
  expect(receiver.requests.findLastIndex(({ json }) => json.data === "small")).toBeLessThan(1000);
});

test("claimed payloads are bounded in bytes, and a tenant cannot take them all", async () => {
  const { tenant, receiver } = await hangingTenant(1);
  const data = new RawJson(`"${"x".repeat(1_000_000)}"`);
  for (let n = 0; n < 12; n++) await tenant.publishMany(10, () => ({ data }));
  const { proxy, start } = await workerBehindProxy(product);
  await start();
  await receiver.received(35);
  await roundTrip(product);

  expect(receiver.requests).toHaveLength(35);
  // Postgres sends each byte as two hex digits.
  expect(proxy.bytesFromPostgres / 2).toBeLessThan(48 * 2 ** 20);
});

test("one tenant's many filters do not hold up another's publish", async () => {
  const [heavy, light] = [await laneOf(product), await laneOf(product)];
  await product.admin.endpoints.update({ id: heavy.id, event_types: [] });
  for (const n of upTo(50)) {
    await product.admin.subscriptions.create({
      id: heavy.id,
      event_type: "*",
      filter: { data: { regex: `[ab]+c${n}?[de]` } },
    });
  }
  await light.tenant.publish();

  let routed = false;
  const slow = heavy.tenant
    .publishMany(10, () => ({ data: "abc".repeat(20_000) }))
    .finally(() => (routed = true));
  let meanwhile = 0;
  for (; !routed; meanwhile++) await light.tenant.publish();
  await slow;
  expect(meanwhile).toBeGreaterThan(10);
});

test("a tenant that has waited long for a slot keeps its turn", async () => {
  await product.hookhaul.startWorker({ HOOKHAUL_WORKER_SLOTS: "8" });
  for (let n = 0; n < 5; n++) {
    const { tenant, receiver } = await hangingTenant(1);
    await tenant.publish();
    await receiver.received(1);
  }
  const [busy, quiet] = [await laneOf(product, () => sleep(1000, 200)), await laneOf(product)];
  await busy.tenant.publishMany(30);
  await busy.receiver.received(1);
  await quiet.tenant.publish();
  await quiet.holder();
  const before = busy.receiver.requests.length;
  await quiet.receiver.received(1);
  expect(busy.receiver.requests.length - before).toBeLessThanOrEqual(3);
});

test.each([
  ["sockets", 3200, 320, 1, 300, 1],
  ["memory", 56 * 2 ** 20, 14 * 2 ** 20, 2 ** 20, 300, 2048],
])(
  "hundreds of hanging tenants leave %s for one more",
  async (_what, capacity, reserve, each, tenants, small) => {
    const share = new FairShare(capacity, reserve);
    let [taken, granted] = [0, 0];
    for (const tenantId of upTo(tenants)) {
      share.request({ tenantId, need: () => each, grant: () => (taken += each) });
      await nextTurn();
    }
    share.request({ tenantId: -1, need: () => (granted ? 0 : small), grant: () => granted++ });
    await nextTurn();
    expect(granted).toBe(1);
    expect(taken).toBeLessThan(capacity);
  },
);

test.each([
  [300, 200_000],
  [60, 1_000_000],
])("%i tenants that hang on %i bytes each leave memory for another such event", async (tenants, size) => {
  for (const { bytes } of Object.values(createWorkerCapacity(4000))) {
    const loaded = await loadOnePayloadEach(bytes, tenants + 1, size);
    expect(loaded).toBe(tenants + 1);
  }
});

test("a worker loads at most 256 MiB of payloads, however many tenants hang", async () => {
  const { first, retry } = createWorkerCapacity(4000);
  const loaded = await Promise.all(
    [first, retry].map(({ bytes }) => loadOnePayloadEach(bytes, 400, 2 ** 20)),
  );
  expect(loaded[0] + loaded[1]).toBeLessThanOrEqual(256);
});

/** Returns the number of tenants that were granted memory. No tenant releases it. */
async function loadOnePayloadEach(share, tenants, size) {
  const loaded = new Set();
  for (const tenantId of upTo(tenants)) {
    share.request({
      tenantId,
      need: () => (loaded.has(tenantId) ? 0 : size),
      grant: () => loaded.add(tenantId),
    });
  }
  await nextTurn();
  return loaded.size;
}

test("one tenant's locked lane does not hold up the recording of another's outcomes", async () => {
  await product.hookhaul.startWorker();
  const [locked, other] = [await laneOf(product), await laneOf(product)];
  const response = gate();
  locked.receiver.answer = () => response.opened;
  await locked.tenant.publish();
  await locked.receiver.received(1);
  await openTransaction(product, `SELECT FROM lanes WHERE endpoint_id = '${uuidOf(locked.id)}' FOR UPDATE`);
  response.open(500);
  await locked.recorded(1);

  await other.tenant.publishMany(5, () => ({ ordering_key: "key" }));
  expect(await other.tenant.settled()).toHaveLength(5);
});
