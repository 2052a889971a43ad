import fc from "fast-check";
import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { countAttempt, deliveryTimeCounter, COUNTER_PREFIX, Histogram } from "@/lib/pipeline/rollups/counts";
import { startReceiver, useProduct } from "@/tests/support";
import { tenantClient } from "@/tests/support/history";
import { ago, DAY, expectEqualToRaw, HOUR, MINUTE, rebuild, writeHistory } from "./support";

// With no worker, only the tests write rollups.
const product = useProduct({ workers: 0 });

const OK = { ms: 20, status: 200 };
const times = (count, delivery) => Array(count).fill(delivery);
const failures = (count) =>
  times(count, { agoMs: MINUTE, status: "dead_lettered", attempts: [{ ms: 5, status: 503 }] });
const successes = (count) => times(count, { agoMs: MINUTE, attempts: [OK] });

async function tenantWith(history, fields) {
  const tenant = await product.newTenant(fields);
  const endpoint = await tenant.endpoint(await startReceiver());
  await writeHistory(product, endpoint, history);
  await rebuild(product);
  return { ...tenant, first: endpoint };
}

test("a percentile is within 5% of the true one, and 30 s is an exact edge", () => {
  const durations = fc.array(fc.double({ min: 1, max: 60_000, noNaN: true }), { minLength: 1 });
  const property = fc.property(durations, fc.constantFrom(50, 95, 99), (all, percent) => {
    const counts = {};
    for (const durationMs of all) countAttempt(counts, { durationMs, httpStatus: 200 });
    const exact = all.toSorted((a, b) => a - b)[Math.ceil((all.length * percent) / 100) - 1];
    expect(
      Math.abs(new Histogram(counts, COUNTER_PREFIX.latency).percentileMs(percent) / exact - 1),
    ).toBeLessThan(0.05);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  const within = (ms) => new Histogram({ [deliveryTimeCounter(ms)]: 1 }, COUNTER_PREFIX.wait).within30s;
  expect([-5, 0, 30_000, 30_001].map(within)).toEqual([1, 1, 1, 0]);
});

test("each range has a bucket size, and a bucket's statistics match the deliveries listed for it", async () => {
  const retried = [
    { ms: 15_000, error: "timeout" },
    { ms: 1, error: "connection_refused" },
    { ...OK, afterMs: 2 * DAY },
  ];
  const tenant = await tenantWith([
    ...times(3, { agoMs: 10 * MINUTE, attempts: [OK] }),
    { agoMs: 5 * HOUR, type: "order.paid", status: "dead_lettered", attempts: [{ ms: 900, status: 500 }] },
    { agoMs: 2 * DAY + 20 * MINUTE, attempts: retried },
    { agoMs: 80 * DAY, status: "cancelled" },
  ]);
  await tenant.publishMany(2, () => ({ deliver_at: ago(-HOUR) }));
  const read = (range, filter) =>
    product.admin.stats.get({ tenant: tenant.id, since: ago(range), ...filter });

  const hour = await read(HOUR);
  expect(hour.totals).toMatchObject({
    deliveries: { delivered: 3, pending: 2 },
    attempts: { succeeded: 4, failed: 0 },
  });
  expect((await read(7 * DAY)).totals).toMatchObject({ success_rate: 4 / 7, delivered_within_30s: 3 / 5 });
  await expectEqualToRaw(product, { tenant: tenant.id }, [90 * DAY]);
  await expectEqualToRaw(product, { endpoint_id: tenant.first.id, event_type: "order.paid" }, [DAY]);

  for (const [range, step] of [
    [HOUR, MINUTE],
    [6 * HOUR, 5 * MINUTE],
    [DAY, HOUR],
    [7 * DAY, 3 * HOUR],
    [90 * DAY, DAY],
  ]) {
    // Both ends use one clock reading, because a bucket may end before the request arrives.
    const now = Date.now();
    const { step_s, series } = await read(range, {
      since: new Date(now - range).toISOString(),
      until: new Date(now + 1).toISOString(),
    });
    expect(step_s * 1000).toBe(step);
    expect(series).toHaveLength(range / step + 1);
    for (const { since, until, deliveries } of series) {
      for (const [status, count] of Object.entries(deliveries).filter(([, count]) => count > 0)) {
        expect(await tenant.deliveries({ since, until, status })).toHaveLength(count);
      }
    }
  }
  expect((await read(3 * DAY, { until: ago(3 * DAY - HOUR) })).step_s).toBe(3600);

  const found = async (filter) => (await tenant.deliveries(filter)).length;
  expect(await found({ attempted_since: ago(HOUR) })).toBe(4);
  expect(await found({ attempted_until: ago(HOUR) })).toBe(2);
  expect(await found({ failed_with: "timeout" })).toBe(1);
  expect(await found({ failed_with: "timeout", attempted_since: ago(DAY) })).toBe(0);
  expect(await found({ failed_with: "http_500", status: "dead_lettered" })).toBe(1);
  expect(await found({ failed_with: "http_503" })).toBe(0);
});

test.each([
  [{ since: ago(100 * DAY) }, "since", /kept for 90 days/],
  [{ since: ago(HOUR), until: ago(DAY) }, "since", /before `until`/],
  [{ event_type: "order.paid" }, "event_type", /set tenant or endpoint_id/],
])("a query for unavailable statistics is rejected: %o", async (query, field, message) => {
  const errors = [{ field, message: expect.stringMatching(message) }];
  await expect(product.admin.stats.get(query)).rejects.toMatchObject({ status: 422, errors });
});

test("a tenant sees none of another tenant's statistics, aggregated or not", async () => {
  const [own, neighbour] = [await tenantWith(successes(1)), await tenantWith(failures(5))];
  await neighbour.publishMany(2);
  await product.admin.deliveries.cancel({ id: (await neighbour.deliveries({ status: "pending" }))[0].id });
  const { stats } = await tenantClient(product, own);

  for (const query of [{}, { event_type: "order.created" }]) {
    expect((await stats.get(query)).totals.deliveries).toEqual({
      delivered: 1,
      pending: 0,
      dead_lettered: 0,
      cancelled: 0,
    });
  }
  await expect(stats.get({ endpoint_id: neighbour.first.id })).rejects.toMatchObject({ status: 404 });
  expect(await stats.endpoints({ endpoint_ids: `${own.first.id},${neighbour.first.id}` })).toMatchObject({
    states: { failing: 0, healthy: 1 },
    data: [{ endpoint_id: own.first.id, traffic_share: 1 }],
  });
});

test("tenants are listed worst first, in pages, and can be searched", async () => {
  const named = (name, history) => tenantWith(history, { name: `Ranked 100% ${name}` });
  await named("healthy", successes(50));
  const down = await named("down", failures(40));
  const state = { mends: 0, failingSince: Date.now() - HOUR, lastFailure: { at: Date.now() } };
  await product.sql("UPDATE lanes SET state = $1 WHERE endpoint_id = $2", [state, uuidOf(down.first.id)]);
  await named("idle", []);
  await named("unlucky", failures(1));
  await named("flaky", [...failures(2), ...successes(8)]);
  const stuck = await named("stuck", successes(1));
  await stuck.publishMany(3);
  await product.sql(
    "UPDATE pending_deliveries SET due_at = now() - interval '1 h' WHERE tenant_id = (SELECT id FROM tenants WHERE external_id = $1)",
    [stuck.id],
  );
  await stuck.publish({ deliver_at: ago(-DAY) });

  const list = (query) => product.admin.stats.tenants({ search: "ranked 100%", ...query });
  const ranks = async (query) =>
    (await list(query)).data.map(({ name, state }) => `${name.slice(12)} ${state}`);
  await expect
    .poll(ranks)
    .toEqual([
      "down failing",
      "flaky degraded",
      "unlucky degraded",
      "stuck degraded",
      "healthy healthy",
      "idle idle",
    ]);
  const { data, next_cursor } = await list({ limit: 4 });
  expect(await ranks({ cursor: next_cursor })).toEqual(["healthy healthy", "idle idle"]);
  expect(await ranks({ sort: "traffic", limit: 1 })).toEqual(["healthy healthy"]);
  expect(await ranks({ state: "idle", period: "hour" })).toEqual(["idle idle"]);
  expect(await ranks({ search: "%_" })).toEqual([]);

  const { totals } = await product.admin.stats.get();
  expect(data[0]).toMatchObject({
    success_rate: 0,
    dead_letters: 40,
    errors: [{ cause: "http_503", count: 40 }],
    traffic_share: 40 / (totals.attempts.failed + totals.attempts.succeeded),
  });
  expect(data[0].activity.filter(({ failed }) => failed > 0)).toEqual([{ succeeded: 0, failed: 40 }]);
  expect(data[3].backlog).toBe(3);
  expect((await product.admin.stats.get({ tenant: stuck.id })).totals.delivered_within_30s).toBe(1 / 4);
  expect(Date.now() - Date.parse(data[3].backlog_since)).toBeGreaterThan(HOUR - MINUTE);
});

test("search finds anything by its id, and nothing of a deleted tenant", async () => {
  const tenant = await product.newTenant({ name: "Globex Ærø" });
  const receiver = await startReceiver();
  const endpoint = await tenant.endpoint(receiver, { url: `${receiver.url}/globex-hooks` });
  const event = await tenant.publish({ idempotency_key: "pay_1", ordering_key: "order_1", tags: ["inv_1"] });
  const { admin } = product;
  const things = {
    tenant,
    endpoint,
    event,
    delivery: (await tenant.deliveries())[0],
    subscription: await admin.subscriptions.create({ id: endpoint.id, event_type: "a" }),
    replay: await admin.replays.create({ tenant: tenant.id, since: ago(DAY) }),
    api_key: await admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] }),
  };
  const search = async (q) => (await admin.stats.search({ q })).data;

  for (const [type, { id }] of Object.entries(things)) {
    expect(await search(` ${id} `)).toMatchObject([{ type, id, tenant: tenant.id }]);
  }
  for (const q of ["pay_1", "order_1", "inv_1"]) expect(await search(q)).toMatchObject([{ id: event.id }]);
  expect(await search("GLOBEX")).toMatchObject([{ id: tenant.id }, { id: endpoint.id }]);

  await admin.tenants.delete({ id: tenant.id });
  for (const { id } of Object.values(things)) expect(await search(id)).toEqual([]);
});
