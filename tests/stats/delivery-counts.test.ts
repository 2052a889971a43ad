import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { startReceiver, useProduct } from "@/tests/support";
import { ago, DAY, HOUR, MINUTE, rebuild, writeHistory } from "./support";

// With no worker, only the tests write rollups.
const product = useProduct({ workers: 0 });

const STATUSES = ["delivered", "dead_lettered", "cancelled"];

/** Deliveries at an interval that puts some on both sides of every edge. */
const every = (intervalMs, count, fromMs = 0) =>
  Array.from({ length: count }, (_, n) => ({
    agoMs: fromMs + n * intervalMs,
    status: STATUSES[n % 3],
    type: n % 2 ? "order.paid" : "order.created",
  }));

function countsOf(rows, { since, until }) {
  const counts = { delivered: 0, pending: 0, dead_lettered: 0, cancelled: 0 };
  for (const { status, created_at } of rows) if (created_at >= since && created_at < until) counts[status]++;
  return counts;
}

test("the counts equal the list, in total and in each bucket, for any period and filter", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const [first, second] = [await tenant.endpoint(receiver), await tenant.endpoint(receiver)];
  await writeHistory(product, first, [
    ...every(47_000, 50),
    ...every(31 * MINUTE, 50),
    ...every(9.7 * DAY, 11),
  ]);
  await writeHistory(product, second, every(67_000, 100, 3 * DAY - HOUR));
  await rebuild(product);
  await tenant.publishMany(2);

  const periods = [
    [3 * DAY + 5 * MINUTE, 3 * DAY - 5 * MINUTE],
    [3 * DAY + 10 * MINUTE, 2 * HOUR + 7000],
    [20 * MINUTE + 500, 3 * MINUTE + 1],
    [DAY],
    [30 * DAY, -DAY],
    [120 * DAY],
  ];
  for (const [fromMs, toMs] of periods) {
    for (const filter of [{}, { event_type: "order.paid" }, { endpoint_id: second.id }]) {
      const query = { ...filter, since: ago(fromMs), until: toMs && ago(toMs) };
      const rows = [];
      for await (const row of product.admin.deliveries.list({ tenant: tenant.id, ...query, limit: 250 }))
        rows.push(row);
      const counts = await product.admin.stats.deliveries({ tenant: tenant.id, ...query });
      expect(counts.totals, JSON.stringify(query)).toEqual(countsOf(rows, { since: "0", until: "9" }));
      expect(counts.series[0].since).toBe(query.since);
      for (const bucket of counts.series) expect(bucket.deliveries).toEqual(countsOf(rows, bucket));
    }
  }
});

test("deliveries that retention has removed are not counted", async () => {
  const tenant = await product.newTenant();
  const endpoint = await tenant.endpoint(await startReceiver());
  await writeHistory(product, endpoint, [
    { agoMs: 20 * DAY },
    { agoMs: 21 * DAY, type: "kept" },
    { agoMs: DAY, type: "kept" },
  ]);
  await rebuild(product);
  await product.sql("UPDATE installation SET retention_days = 7");
  await product.sql("DELETE FROM deliveries WHERE endpoint_id = $1 AND event_type <> 'kept'", [
    uuidOf(endpoint.id),
  ]);

  await expect
    .poll(() => product.admin.stats.deliveries({ tenant: tenant.id, since: ago(30 * DAY) }))
    .toMatchObject({ totals: { delivered: 2 } });
});

test("a period that is too large has no counts, and a reversed one is rejected", async () => {
  expect(await product.admin.stats.deliveries({ since: "2001-01-01T00:00:00Z" })).toMatchObject({
    totals: null,
    series: [],
  });
  await expect(product.admin.stats.deliveries({ since: ago(HOUR), until: ago(DAY) })).rejects.toMatchObject({
    status: 422,
  });
});
