import { readFileSync } from "node:fs";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useProduct } from "@/tests/support";

const product = useProduct();

async function setUp(filter, event_type = "*") {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
  const { id } = await tenant.endpoint(receiver, { event_types: [] });
  const subscribe = (filter, replaces) =>
    product.admin.subscriptions.create({ id, event_type, filter, replaces });
  const subscription = filter && (await subscribe(filter));
  return {
    id,
    tenant,
    subscription,
    subscribe,
    /** The `n` of each event that has arrived, once nothing is pending. */
    async arrived() {
      await tenant.settled();
      return receiver.accepted.map(({ json }) => json.data.n).sort();
    },
    async replay(fields) {
      const replay = await product.admin.replays.create({
        tenant: tenant.id,
        since: "2020-01-01T00:00:00Z",
        ...fields,
      });
      await expect.poll(async () => (await product.admin.replays.get({ id: replay.id })).status).toBe("done");
    },
  };
}

describe("a regex that exceeds the filter limit", () => {
  const regex = "(?i)(refund|dispute|chargeback|reversal|complaint|cancellation)";
  const filter = { "data.html": { regex }, "data.region": "EU" };
  const large = (n, region = "EU") => ({ n, region, html: "<p>Hello</p>".repeat(9000) });
  const deadLetter = {
    status: "dead_lettered",
    failure_reason: "filter_limit_exceeded",
    cause: "filter_limit_exceeded",
    attempt_count: 0,
  };

  test("dead-letters an event only if the other conditions pass", async () => {
    const { tenant, arrived } = await setUp(filter);
    const data = [large(0, "US"), large(1), { n: 2, region: "EU", html: "Refund" }];
    const publish = () => tenant.publishMany(3, (n) => ({ data: data[n], idempotency_key: `k${n}` }));
    const receipts = await publish();
    await publish();

    expect(receipts.map(({ matched_endpoints }) => matched_endpoints)).toEqual([0, 0, 1]);
    expect(await arrived()).toEqual([2]);
    expect(await tenant.deliveries({ status: "dead_lettered", cause: deadLetter.cause })).toMatchObject([
      { ...deadLetter, event_id: receipts[1].id },
    ]);
    const routing = async ({ id }) => (await product.admin.events.routing({ id })).data[0];
    expect(await Promise.all(receipts.map(routing))).toMatchObject([
      { matched: false, reason: "filtered_out", delivery: null },
      { matched: false, reason: "filter_limit_exceeded", delivery: deadLetter },
      { matched: true, reason: null },
    ]);
    const preview = await product.admin.subscriptions.preview({ tenant: tenant.id, event_type: "*", filter });
    expect(preview.data.reverse()).toMatchObject([
      { matched: false, filter_limit_exceeded: false },
      { matched: false, filter_limit_exceeded: true },
      { matched: true, filter_limit_exceeded: false },
    ]);
    const { json } = await product.request("GET", `/v1/stats?tenant=${tenant.id}`);
    expect(json.totals.deliveries).toMatchObject({ delivered: 1, dead_lettered: 1 });
  });

  test("does not block an event that another subscription matches", async () => {
    const { tenant, subscribe } = await setUp(filter);
    await subscribe({ "data.n": 1 });
    await tenant.publish({ data: large(1) });
    expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
  });

  test("dead-letters a broadcast", async () => {
    const { tenant } = await setUp(filter, "filters.broadcast");
    await product.admin.broadcasts.create({ type: "filters.broadcast", data: large(1) });
    await expect.poll(() => tenant.deliveries()).toMatchObject([deadLetter]);
  });

  test("dead-letters a backfill once, and a simpler filter then sends only what passes it", async () => {
    const { id, tenant, subscribe, replay, arrived } = await setUp();
    await tenant.publishMany(3, (n) => ({ data: large(n, n === 0 ? "US" : "EU") }));
    const subscription = await subscribe(filter);
    const backfill = () => replay({ endpoint_id: id, include: ["dead_lettered", "backfill"] });
    await backfill();
    await backfill();
    expect(await tenant.deliveries()).toMatchObject([deadLetter, deadLetter]);

    await subscribe({ "data.n": 2 }, subscription.id);
    await backfill();
    await backfill();
    expect(await arrived()).toEqual([2]);
    expect(await tenant.deliveries({ status: "dead_lettered", replayed: false })).toHaveLength(1);
  });

  test("leaves a dead letter that is replayed only when asked for by id or by cause", async () => {
    const { tenant, replay, arrived } = await setUp(filter);
    await tenant.publishMany(3, (n) => ({ data: large(n) }));
    const [, second, first] = await tenant.deliveries();
    const dryRun = { tenant: tenant.id, since: "2020-01-01T00:00:00Z", dry_run: true };
    expect((await product.admin.replays.create(dryRun)).total).toBe(0);
    await replay({});
    expect(await arrived()).toEqual([]);

    await product.admin.deliveries.replay({ id: first.id });
    await replay({ delivery_ids: [second.id] });
    expect(await arrived()).toEqual([0, 1]);
    await replay({ cause: deadLetter.cause });
    expect(await arrived()).toEqual([0, 1, 2]);
  });
});

describe("paths", () => {
  test("reach a key with a dot, and any element of an array", async () => {
    const { tenant, arrived } = await setUp({ 'data["Item.State"]': "Active", "data.labels[*]": "bug" });
    const data = [
      { "Item.State": "Active", labels: ["ui", "bug"] },
      { "Item.State": "Active", labels: ["ui"] },
      { Item: { State: "Active" }, labels: ["bug"] },
    ];
    await tenant.publishMany(3, (n) => ({ data: { n, ...data[n] } }));
    expect(await arrived()).toEqual([0]);
  });

  /** Runs the migration on a temporary table, which hides the product's own. */
  async function migrated(filters) {
    const client = new pg.Client(product.hookhaul.databaseUrl);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query("BEGIN; CREATE TEMP TABLE subscriptions (id serial, filter text) ON COMMIT DROP");
    await client.query("INSERT INTO subscriptions (filter) SELECT unnest($1::text[])", [filters]);
    await client.query(readFileSync("prisma/migrations/20270102030000_filter_paths/migration.sql", "utf8"));
    const { rows } = await client.query("SELECT filter FROM subscriptions ORDER BY id");
    await client.query("COMMIT");
    return rows.map(({ filter }) => filter);
  }

  test("stored before brackets were syntax keep their meaning", async () => {
    const data = String.raw`{"user[name]": "a[0]", "labels": ["bug"], "*": {"": 1.10}, "q\"\\[": 1, "\u0000[": 1,
      "o": {"data.a[0]": 820982911946154508, "field": "x[0]"}}`;
    const cases = [
      ['{"data.user[name]": "a[0]"}', 1],
      [String.raw`{"data.user\u005bname]" : {"in": ["a[0]"]}}`, 1],
      ['{"data.labels[*]": "bug"}', 0],
      ['{"not": {"data.labels[0]": "bug"}}', 1],
      ['{"any": [{"data.x": [{}]}, {"value": 1.10, "operator": "eq", "field": "data.*."}]}', 1],
      [String.raw`{"data.q\"\\[": 1, "data.\u0000[": 1, "data.x": {"ne": "\ud800"}}`, 1],
      ['{"data.o": {"eq": {"data.a[0]": 820982911946154508, "field": "x[0]"}}, "data.labels.0": "bug"}', 1],
    ];
    const filters = await migrated(cases.map(([filter]) => filter));
    expect(filters[0]).toBe(String.raw`{"data[\"user[name]\"]": "a[0]"}`);
    expect(filters.at(-1)).toBe(cases.at(-1)[0]);
    for (const [index, filter] of filters.entries()) {
      const { tenant } = await setUp(new RawJson(filter));
      const receipt = await tenant.publish({ data: new RawJson(data) });
      expect(receipt.matched_endpoints, filter).toBe(cases[index][1]);
    }
  });

  test("that are stored but would be rejected today do not fail a publish", async () => {
    const { id, tenant } = await setUp({ "data.n": 2 });
    await product.sql("UPDATE subscriptions SET filter = $1 WHERE replace(endpoint_id::text, '-', '') = $2", [
      '{"data.user[name]": 1, "type.x": {"exists": false}}',
      id.slice("ep_".length),
    ]);
    expect((await tenant.publish({ data: { "user[name]": 1 } })).matched_endpoints).toBe(1);
  });
});
