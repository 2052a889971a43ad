import { expect, test } from "vitest";
import { RECEIVED_CSV_HEADER, receivedCsvLine } from "@/lib/contract/received-csv";
import { gate, startReceiver, useSharedProduct } from "@/tests/support";
import { LONG_AGO, ONE_ATTEMPT, seedHistory, tenantClient, waitForTask } from "@/tests/support/history";
import { newUser } from "@/tests/support/users";

const product = useSharedProduct();

/** Other test files share this Hookhaul, so a selection across tenants always has a tag or a type of its own. */
const unique = () => `u${crypto.randomUUID().slice(0, 8)}`;

async function setUp(fields, answer) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  return { tenant, receiver, endpoint: await tenant.endpoint(receiver, fields) };
}

async function allPages(list, query) {
  const rows = [];
  let cursor;
  do {
    const page = await list({ ...query, cursor });
    rows.push(...page.data);
    cursor = page.next_cursor;
  } while (cursor);
  return rows;
}

const cancel = async (selection, api = product.admin) =>
  waitForTask(product, await api.cancellations.create({ selection }));
const replay = async (fields) => waitForTask(product, await product.admin.replays.create(fields));
const dataOf = ({ accepted }) => accepted.map(({ json }) => json.data);
const auditOf = async (target_id) => (await product.admin.auditLog.list({ target_id })).data;

test.each([
  ["pending", { paused: true }, 200],
  ["delivered", {}, 200],
  ["dead_lettered", { config: ONE_ATTEMPT }, 500],
])("every route selects the same %s deliveries", async (status, fields, answer) => {
  const { admin } = product;
  const [prefix, tag, since] = [unique(), unique(), new Date().toISOString()];
  const [a, b] = await Promise.all([1, 2].map(() => setUp(fields, () => answer)));
  for (const { tenant } of [a, b]) {
    await tenant.publish({ type: `${prefix}_a.x`, tags: [tag] });
    await tenant.publish({ type: `${prefix}_a.y.z`, tags: [tag.toUpperCase()] });
    await tenant.publish({ type: `${prefix}xa.x`, tags: ["other", tag] });
    await tenant.publish({ type: `${prefix}_a` });
    if (status !== "pending") await tenant.settled();
  }
  const countsOf = {
    pending: [async (selection) => (await admin.cancellations.create({ selection, dry_run: true })).total],
    delivered: [
      async (query) => (await admin.replays.create({ ...query, include: [status], dry_run: true })).total,
      async (query) => (await allPages(admin.selections.received, { ...query, limit: 3 })).length,
    ],
    dead_lettered: [
      async (query) => (await admin.replays.create({ ...query, dry_run: true })).total,
      async (query) => (await admin.deadLetters.causes(query)).data[0]?.count ?? 0,
      async (query) => (await allPages(admin.deadLetters.export, query)).length,
      async (selection) => (await admin.deadLetters.dismiss({ selection, dry_run: true })).total,
    ],
  }[status].concat(
    async (query) => (await allPages(admin.deliveries.list, query)).length,
    async (query) => (await allPages(admin.deliveries.list, { ...query, status })).length,
    async (query) => (await admin.selections.summary(query)).by_status[status],
  );
  for (const [selection, expected] of [
    [{ event_type: `${prefix}_a.*` }, 4],
    [{ event_type: `${prefix}_a` }, 2],
    [{ tag }, 4],
    [{ tag, event_type: `${prefix}_a.*` }, 2],
    [{ tag, tenant: a.tenant.id }, 2],
    [{ endpoint_id: b.endpoint.id, event_type: "*" }, 4],
    [{ tag, since: LONG_AGO, until: since }, 0],
  ]) {
    const counts = await Promise.all(countsOf.map((count) => count({ since, ...selection })));
    expect(counts, JSON.stringify(selection)).toEqual(countsOf.map(() => expected));
  }
});

test("a cancellation across tenants is undone in key order, once", async () => {
  const tag = unique();
  const tenants = await Promise.all([1, 2].map(() => setUp({ paused: true })));
  for (const { tenant } of tenants) {
    await tenant.publishMany(6, (n) => ({ data: n, ordering_key: "k", tags: n % 2 ? [] : [tag] }));
  }
  const response = await product.request("POST", "/v1/cancellations", { body: { selection: { tag } } });
  expect([response.status, response.json]).toMatchObject([202, { status: "running", total: 6 }]);
  const done = await waitForTask(product, response.json);
  expect(done).toMatchObject({ selection: { tag }, total: 6, cancelled: 6 });
  expect(await auditOf(done.id)).toMatchObject([
    { action: "cancellation.created", tenant: null, detail: { tag } },
  ]);

  for (const { tenant, endpoint, receiver } of tenants) {
    await product.admin.endpoints.resume({ id: endpoint.id });
    await tenant.settled();
    expect(dataOf(receiver)).toEqual([1, 3, 5]);
  }
  const undone = await replay({ tag, include: ["cancelled"] });
  expect(undone).toMatchObject({ tenant: null, tag, total: 6, queued: 6 });
  expect(await auditOf(undone.id)).toMatchObject([{ action: "replay.created", detail: { tag } }]);
  expect(await replay({ tag, include: ["cancelled"] })).toMatchObject({ total: 0, queued: 0 });
  for (const { tenant, receiver } of tenants) {
    await tenant.settled();
    expect(dataOf(receiver)).toEqual([1, 3, 5, 0, 2, 4]);
  }

  const listed = await allPages(product.admin.replays.list, { limit: 250 });
  expect(listed.filter((each) => each.tag === tag).map(({ tenant }) => tenant)).toEqual([null, null]);
  const { replays, cancellations } = await tenantClient(product, tenants[0].tenant);
  expect((await replays.list()).data).toMatchObject([{ tenant: tenants[0].tenant.id, queued: 3 }]);
  await expect(replays.get({ id: undone.id })).rejects.toMatchObject({ status: 404 });
  await expect(cancellations.get({ id: done.id })).rejects.toMatchObject({ status: 404 });
});

test("cancelling a long ordering group sends none of it, and unblocks what follows", async () => {
  const config = { retry_policy: { schedule_ms: [3_600_000] }, circuit_breaker: false };
  const { tenant, receiver } = await setUp({ config }, ({ json }) => (json.data === "first" ? 500 : 200));
  await tenant.publish({ type: "bad", data: "first", ordering_key: "k" });
  await receiver.received(1);
  for (let n = 0; n < 9; n++) await tenant.publishMany(500, () => ({ type: "bad", ordering_key: "k" }));
  await tenant.publish({ data: "good", ordering_key: "k" });

  expect(await cancel({ tenant: tenant.id, event_type: "bad" })).toMatchObject({
    total: 4501,
    cancelled: 4501,
  });
  await expect.poll(() => dataOf(receiver)).toEqual(["good"]);
});

test("a cancellation ends held deliveries, and the deliveries ordered behind them are sent", async () => {
  const { tenant, receiver } = await setUp();
  const selection = { tenant: tenant.id, event_type: "bad" };
  const hold = await product.admin.holds.create({ selection, reason: "Test" });
  await tenant.publishMany(4, (n) => ({ data: n, ordering_key: "k", ...(n % 2 === 0 && { type: "bad" }) }));
  await expect.poll(async () => (await tenant.deliveries()).at(-1).waiting_for).toBe("hold");

  expect(await cancel(selection)).toMatchObject({ cancelled: 2 });
  await tenant.settled();
  await product.admin.holds.release({ id: hold.id });
  expect(dataOf(receiver)).toEqual([1, 3]);
});

test("a delivery that was accepted while it was cancelled counts as received, and is not sent again", async () => {
  const inFlight = gate();
  const answer = ({ json }) => (json.data === 0 ? inFlight.opened.then(() => 200) : 200);
  const { tenant, receiver, endpoint } = await setUp({}, answer);
  const accepted = await tenant.publish({ type: "-1", data: 0 });
  await receiver.received(1);
  await product.admin.endpoints.pause({ id: endpoint.id });
  await tenant.publish({ data: 1, deliver_at: new Date(Date.now() + 3_600_000).toISOString() });
  expect(await cancel({ tenant: tenant.id })).toMatchObject({ cancelled: 2 });
  inFlight.open();

  const received = () => allPages(product.admin.selections.received, { tenant: tenant.id });
  await expect
    .poll(received)
    .toMatchObject([{ event_id: accepted.id, status: "cancelled", url: receiver.url, http_status: 200 }]);
  const [row] = await received();
  expect(RECEIVED_CSV_HEADER + receivedCsvLine(row)).toBe(
    "\uFEFFtenant,endpoint_id,url,event_id,event_type,delivery_id,status,received_at,http_status\r\n" +
      `"${tenant.id}","${endpoint.id}","${receiver.url}","${accepted.id}","'-1","${row.delivery_id}","cancelled","${row.received_at}","200"\r\n`,
  );
  expect(await replay({ tenant: tenant.id, since: LONG_AGO, include: ["cancelled"] })).toMatchObject({
    queued: 1,
  });
  expect(await tenant.deliveries({ status: "pending" })).toMatchObject([{ event_type: "order.created" }]);
});

test("a summary counts by status and tenant, and leaves out a deleted tenant", async () => {
  const [type, since] = [unique(), new Date(Date.now() - 1000).toISOString()];
  const [a, b, deleted] = await Promise.all([1, 2, 3].map(() => setUp({ paused: true })));
  await seedHistory(product, a.endpoint, { count: 2, type, status: "delivered" });
  await seedHistory(product, b.endpoint, { count: 12, type });
  await seedHistory(product, deleted.endpoint, { count: 5, type });
  await product.admin.tenants.delete({ id: deleted.tenant.id });
  const newest = await a.tenant.publish({ type, tags: ["t"] });

  const summary = await product.admin.selections.summary({ event_type: type, since });
  expect(summary).toMatchObject({
    total: 15,
    by_status: { pending: 1, delivered: 2, dead_lettered: 12, cancelled: 0 },
    tenant_count: 2,
    tenants: [
      { tenant: b.tenant.id, total: 12 },
      { tenant: a.tenant.id, total: 3, by_status: { pending: 1, delivered: 2 } },
    ],
    complete: true,
  });
  expect(summary.sample_events).toHaveLength(10);
  expect(summary.sample_events[0]).toMatchObject({ id: newest.id, tenant: a.tenant.id, type, tags: ["t"] });
  expect(
    await product.admin.selections.summary({ event_type: type, since, cause: "http_500" }),
  ).toMatchObject({ total: 12 });
});

test("dead letters are dismissed by cause across tenants, and by id", async () => {
  const type = unique();
  const [a, b] = await Promise.all([setUp({ paused: true }), setUp({ paused: true })]);
  for (const { endpoint } of [a, b]) {
    await seedHistory(product, endpoint, { count: 3, type, cause: "timeout" });
    await seedHistory(product, endpoint, { count: 2, type });
  }
  const { deadLetters } = product.admin;
  const selection = { event_type: type, cause: "timeout" };
  expect(await deadLetters.dismiss({ selection })).toEqual({ total: 6, complete: true });
  expect(await deadLetters.dismiss({ selection })).toEqual({ total: 0, complete: true });
  expect((await deadLetters.causes({ event_type: type })).data).toMatchObject([
    { cause: "http_500", count: 4 },
  ]);

  const outstanding = await allPages(deadLetters.export, { event_type: type });
  const delivery_ids = [a, b].map(({ tenant }) => outstanding.find((row) => row.tenant === tenant.id).id);
  const own = await tenantClient(product, a.tenant);
  expect(await own.deadLetters.dismiss({ delivery_ids })).toMatchObject({ total: 1 });
  expect((await own.auditLog.list({ action: "dead_letters.dismissed" })).data).toMatchObject([
    { detail: { total: 1 } },
  ]);
  expect(await replay({ event_type: type })).toMatchObject({ tenant: null, total: 3, queued: 3 });
});

test("a summary and a dismissal cover more deliveries than one statement reads", async () => {
  const { tenant, endpoint } = await setUp();
  await seedHistory(product, endpoint, { count: 3, type: "rare" });
  await seedHistory(product, endpoint, { count: 25_000 });
  const { selections, deadLetters } = product.admin;
  expect(await selections.summary({ tenant: tenant.id })).toMatchObject({ total: 25_003, complete: true });
  const selection = { tenant: tenant.id, event_type: "rare" };
  expect(await deadLetters.dismiss({ selection })).toEqual({ total: 3, complete: true });
  await product.admin.tenants.delete({ id: tenant.id });
});

test("a tenant selects only its own deliveries", async () => {
  const tag = unique();
  const [own, other] = await Promise.all([setUp(), setUp()]);
  for (const { tenant, endpoint } of [own, other]) {
    await tenant.publish({ tags: [tag] });
    await tenant.settled();
    await product.admin.endpoints.pause({ id: endpoint.id });
    await tenant.publish({ tags: [tag], deliver_at: new Date(Date.now() + 3_600_000).toISOString() });
  }
  const api = await tenantClient(product, own.tenant);
  const mine = { tenant: own.tenant.id };
  expect(await api.selections.summary({ tag })).toMatchObject({
    total: 2,
    tenants: [mine],
    sample_events: [mine, mine],
  });
  expect((await api.selections.received({ tag })).data).toMatchObject([mine]);
  for (const selection of [{ tenant: other.tenant.id }, { endpoint_id: other.endpoint.id }]) {
    for (const call of [
      () => api.cancellations.create({ selection }),
      () => api.deadLetters.dismiss({ selection }),
      () => api.selections.summary(selection),
      () => api.selections.received(selection),
    ]) {
      await expect(call()).rejects.toMatchObject({ status: 404 });
    }
  }
  expect(await cancel({ tag }, api)).toMatchObject({ selection: { tag, ...mine }, cancelled: 1 });
  expect(await other.tenant.deliveries({ status: "pending" })).toHaveLength(1);
});

test("the role support can count across tenants, but not change them all", async () => {
  const { call } = await newUser(product, "support");
  const tag = unique();
  for (const [path, body] of [
    ["/v1/cancellations", { selection: { tag } }],
    ["/v1/dead-letters/dismiss", { selection: { tag } }],
    ["/v1/replays", { tag }],
  ]) {
    expect(await call("POST", path, body)).toMatchObject({ status: 403 });
    expect(await call("POST", path, { ...body, dry_run: true })).toMatchObject({
      status: 200,
      json: { total: 0 },
    });
  }
});

test.each([
  ["/v1/cancellations", {}],
  ["/v1/cancellations", { selection: {} }],
  ["/v1/cancellations", { selection: {}, dry_run: true }],
  ["/v1/cancellations", { selection: { tenant: null } }],
  ["/v1/cancellations", { selection: { tag: "" } }],
  ["/v1/cancellations", { selection: { type: "a" } }],
  ["/v1/cancellations", { selection: { cause: "timeout" } }],
  ["/v1/cancellations", { selection: { since: LONG_AGO, until: LONG_AGO } }],
  ["/v1/dead-letters/dismiss", {}],
  ["/v1/replays", { event_type: null }],
])("%s rejects %j", async (path, body) => {
  expect((await product.request("POST", path, { body })).status).toBe(422);
});
