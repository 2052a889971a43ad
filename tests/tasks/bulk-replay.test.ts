import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { waitForTask, LONG_AGO, ONE_ATTEMPT, seedHistory, tenantClient } from "@/tests/support/history";

const product = useSharedProduct();

async function setUp(fields, answer) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  const endpoint = await tenant.endpoint(receiver, fields);
  const start = (more) => product.admin.replays.create({ tenant: tenant.id, since: LONG_AGO, ...more });
  return {
    tenant,
    receiver,
    endpoint,
    start,
    count: async (more) => (await start({ ...more, dry_run: true })).total,
    replay: async (more) => waitForTask(product, await start(more)),
  };
}

test("a dry run counts what a replay then sends, once", async () => {
  const { tenant, receiver, endpoint, count, replay } = await setUp();
  await seedHistory(product, endpoint, { count: 3, type: "a" });
  const [{ id: erased }] = (await product.admin.events.list({ tenant: tenant.id })).data;
  await product.admin.events.erasePayload({ id: erased });
  const between = new Date().toISOString();
  await seedHistory(product, endpoint, { count: 7, status: "delivered" });
  await seedHistory(product, endpoint, { count: 4, type: "b" });

  const dry = await product.request("POST", "/v1/replays", {
    body: { tenant: tenant.id, since: LONG_AGO, dry_run: true },
  });
  expect([dry.status, dry.json]).toEqual([200, { total: 6 }]);
  const counts = [
    { event_type: "b" },
    { since: between },
    { until: between },
    { include: ["delivered", "dead_lettered"] },
  ];
  expect(await Promise.all(counts.map(count))).toEqual([4, 4, 2, 13]);

  const done = await replay();
  expect(done).toMatchObject({ total: 6, queued: 6, tenant: tenant.id, include: ["dead_lettered"] });
  expect(await replay()).toMatchObject({ total: 0, queued: 0 });
  await tenant.settled();
  expect(receiver.requests).toHaveLength(6);
  expect((await product.admin.replays.list({ tenant: tenant.id })).data[1]).toEqual(done);
  await expect(product.admin.replays.cancel({ id: done.id })).rejects.toMatchObject({ status: 409 });
});

test("replaying what was delivered sends each event once, however often it was replayed before", async () => {
  const { tenant, endpoint, replay } = await setUp();
  await seedHistory(product, endpoint, { count: 5, status: "delivered" });
  for (let round = 0; round < 3; round++) {
    expect(await replay({ include: ["delivered"] })).toMatchObject({ total: 5, queued: 5 });
    await tenant.settled();
  }
});

test("a replay does not replay its own dead letters", async () => {
  const { tenant, receiver, endpoint, replay } = await setUp({ config: ONE_ATTEMPT }, () => 500);
  await seedHistory(product, endpoint, { count: 1200 });
  expect(await replay({ until: "2999-01-01T00:00:00Z" })).toMatchObject({ total: 1200, queued: 1200 });
  await tenant.settled();
  expect(receiver.requests).toHaveLength(1200);
});

test.each(["dead_lettered", "backfill"])("three replays of %s at once queue each once", async (source) => {
  const { tenant, receiver, endpoint, replay } = await setUp({ paused: true });
  await seedHistory(product, endpoint, { count: 2500 });
  const target = source === "backfill" ? await tenant.endpoint(receiver, { paused: true }) : endpoint;
  const replays = await Promise.all(
    [1, 2, 3].map(() => replay({ endpoint_id: target.id, include: [source] })),
  );
  expect(replays.reduce((sum, { queued }) => sum + queued, 0)).toBe(2500);
  const pending = await tenant.deliveries({ status: "pending" });
  expect([pending.length, new Set(pending.map((row) => row.event_id)).size]).toEqual([2500, 2500]);
});

test("a key is queued by sequence, even where ids run against it across batches", async () => {
  const { endpoint, replay } = await setUp({ paused: true });
  await seedHistory(product, endpoint, { count: 2500, key: "nullif(n % 3, 0)", sequence: "3000 - n" });
  await seedHistory(product, endpoint, { count: 100, status: "delivered", key: "1", sequence: "n" });
  expect(await replay({ include: ["dead_lettered", "delivered"] })).toMatchObject({ queued: 2600 });
  const groups = await product.sql(
    `SELECT array_agg(e.sequence::int ORDER BY p.position) AS sequences
     FROM pending_deliveries p JOIN events e ON e.id = p.event_id
     WHERE p.endpoint_id = $1 AND p.chain IS NOT NULL GROUP BY p.chain ORDER BY p.chain`,
    [uuidOf(endpoint.id)],
  );
  expect(groups.map(({ sequences }) => sequences.length)).toEqual([934, 833]);
  for (const { sequences } of groups) expect(sequences).toEqual(sequences.toSorted((a, b) => a - b));
});

test("a dead letter that was replayed and failed again keeps its order", async () => {
  const { tenant, receiver, replay } = await setUp({ config: ONE_ATTEMPT }, () => 500);
  await tenant.publishMany(5, (n) => ({ data: n, ordering_key: "k" }));
  await product.admin.deliveries.replay({ id: (await tenant.settled()).at(-1).id });
  await tenant.settled();
  receiver.answer = () => 200;
  await replay();
  await tenant.settled();
  expect(receiver.accepted.map(({ json }) => json.data)).toEqual([0, 1, 2, 3, 4]);
});

test("a backfill sends what the endpoint takes now and never had, and nothing ahead of its schedule", async () => {
  const { tenant, receiver, endpoint, count, replay } = await setUp({ event_types: ["user.*"] });
  await tenant.publish({ type: "user.created", data: { n: -1 } });
  await tenant.publish({ type: "other", data: { n: 9 } });
  await tenant.publish({ data: { n: 9 }, deliver_at: new Date(Date.now() + 3_600_000).toISOString() });
  await tenant.publishMany(8, (n) => ({ data: { n, filler: "x".repeat(900_000) }, ordering_key: "k" }));
  await product.admin.subscriptions.create({
    id: endpoint.id,
    event_type: "order.*",
    filter: { "data.n": { gte: 4 } },
  });

  const backfill = { endpoint_id: endpoint.id, include: ["backfill"] };
  expect(await count(backfill)).toBe(5);
  expect(await replay(backfill)).toMatchObject({ total: 5, queued: 5 });
  await expect
    .poll(() => tenant.deliveries({ status: "pending" }))
    .toMatchObject([{ waiting_for: "schedule" }]);
  expect(receiver.requests.map(({ json }) => json.data.n)).toEqual([-1, 4, 5, 6, 7]);
  expect(await count(backfill)).toBe(0);
});

test("dead letters of a disabled endpoint stay until it is resumed", async () => {
  const { tenant, receiver, endpoint, start, replay } = await setUp({}, () => 410);
  await tenant.publishMany(20);
  await tenant.settled();
  await expect(start({ endpoint_id: endpoint.id })).rejects.toMatchObject({ status: 409 });
  expect(await replay()).toMatchObject({ queued: 0 });
  receiver.answer = () => 200;
  await product.admin.endpoints.resume({ id: endpoint.id });
  await replay();
  await tenant.settled();
  expect(receiver.accepted).toHaveLength(20);
});

test("replay all by one tenant gives another nothing, with no filter or with the other's ids", async () => {
  const [a, b] = await Promise.all([setUp(), setUp()]);
  for (const { endpoint } of [a, b]) await seedHistory(product, endpoint, { count: 3 });
  const { replays, deliveries } = await tenantClient(product, a.tenant);
  const theirs = await b.replay({ event_type: "none" });

  const all = { since: LONG_AGO, include: ["dead_lettered", "delivered"] };
  expect(await waitForTask(product, await replays.create(all))).toMatchObject({ queued: 3 });
  const [{ id }] = await b.tenant.deliveries();
  for (const attempt of [
    () => replays.create({ ...all, tenant: b.tenant.id }),
    () => replays.create({ ...all, endpoint_id: b.endpoint.id }),
    () => replays.get({ id: theirs.id }),
    () => replays.cancel({ id: theirs.id }),
    () => deliveries.replay({ id }),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ status: 404 });
  }
  expect((await replays.list()).data).toHaveLength(1);
  expect(await b.tenant.deliveries({ replayed: false })).toHaveLength(3);
  expect(b.receiver.requests).toEqual([]);
});

test.each([
  [{ since: undefined }, "since"],
  [{ until: LONG_AGO }, "until"],
  [{ include: [] }, "include"],
  [{ include: ["backfill"] }, "endpoint_id"],
])("%j is rejected", async (fields, field) => {
  const { start } = await setUp();
  await expect(start(fields)).rejects.toMatchObject({ status: 422, errors: [{ field }] });
});

test("a filter given as null, as a response shows it, counts as omitted", async () => {
  const { endpoint, count } = await setUp();
  await seedHistory(product, endpoint, { count: 2 });
  expect(await count({ endpoint_id: null, event_type: null, until: null })).toBe(2);
});

test("a replay that meets its tenant's deletion is a 404", async () => {
  const { tenant } = await setUp();
  const deletion = new pg.Client(product.hookhaul.databaseUrl);
  await deletion.connect();
  onTestFinished(() => deletion.end());
  await deletion.query("BEGIN");
  await deletion.query("UPDATE tenants SET external_id = NULL WHERE external_id = $1", [tenant.id]);

  const response = product.request("POST", "/v1/replays", { body: { tenant: tenant.id, since: LONG_AGO } });
  const blocked = "SELECT FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))";
  await expect.poll(() => product.sql(blocked, [deletion.processID])).not.toEqual([]);
  await deletion.query("COMMIT");
  expect((await response).status).toBe(404);
});
