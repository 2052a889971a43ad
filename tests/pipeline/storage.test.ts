import { expect, onTestFinished, test, vi } from "vitest";
import { firstUuidAt, newUuid, uuidOf } from "@/lib/contract/ids";
import { claim, claimStatement } from "@/lib/pipeline/delivery/sql/claim";
import { loadMessages } from "@/lib/pipeline/delivery/sql/load-messages";
import { parkBlocked } from "@/lib/pipeline/delivery/sql/park-blocked";
import { ensurePartitions } from "@/lib/platform/database/partitions";
import { createPool } from "@/lib/platform/database/pool";
import { createDatabase } from "@/tests/harness";
import { gate } from "@/tests/support";
import { HOUR, laneOf, openTransaction, useProductWithoutWorkers } from "./support";

const product = useProductWithoutWorkers();

test("paused, parked, future and dead rows stay out of the range that a claim scans", async () => {
  const [lane, paused] = [await laneOf(product), await laneOf(product)];
  const fill = (endpoint, count, dueIn, parked) =>
    product.sql(
      `INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, due_at, parked)
       SELECT gen_random_uuid(), $1, gen_random_uuid(), 1, 'a', 1, now() + $3::interval, $4 FROM generate_series(1, $2)`,
      [uuidOf(endpoint.id), count, dueIn, parked],
    );
  await product.sql("ANALYZE pending_deliveries");
  await fill(lane, 20_000, "-1 hour", false);
  await openTransaction(product, "SELECT count(*) FROM pending_deliveries");
  await product.sql("DELETE FROM pending_deliveries");
  await Promise.all([
    fill(paused, 20_000, "0", false),
    fill(lane, 20_000, "0", true),
    fill(lane, 20_000, "1 day", false),
  ]);
  await fill(lane, 10, "-1 s", false);

  async function pagesRead(lowerBound) {
    const queues = [false, true].map((isRetry) => ({ isRetry, lowerBound, limit: 20 }));
    const { text, values } = claimStatement(uuidOf(lane.id), [
      { lane: uuidOf(lane.id), claimed: [], queues },
    ]);
    expect((await product.sql(text, values))[0].queues[0][0]).toHaveLength(10);
    const [{ "QUERY PLAN": plans }] = await product.sql(
      `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`,
      values,
    );
    return plans[0].Plan["Shared Hit Blocks"] + plans[0].Plan["Shared Read Blocks"];
  }
  const lowerBound = Date.now() - 600_000;
  expect(await pagesRead(lowerBound)).toBeLessThan(50);
  await product.sql("ANALYZE pending_deliveries");
  expect(await pagesRead(lowerBound)).toBeLessThan(50);
  expect(await pagesRead(0)).toBeGreaterThan(200);
});

/** An empty database, and one connection to it that caches its query plans. */
async function connectWithPlanCache() {
  const database = await createDatabase();
  const pool = createPool(database.url, { size: 1, timeoutMs: 60_000, cachePlans: true });
  const client = await pool.connect();
  onTestFinished(async () => {
    client.release();
    await pool.end();
    await database.drop();
  });
  const db = { query: async ({ text, values }) => (await client.query(text, values)).rows };
  const read = async (counter) => {
    const { rows } = await client.query(`SELECT sum(pg_stat_get_xact_${counter}(oid))::int FROM pg_class
      WHERE relkind = 'i' AND relnamespace = 'public'::regnamespace`);
    return rows[0].sum;
  };
  /** How much `work` adds to one of the indexes' counters. */
  async function count(counter, work) {
    await client.query("BEGIN");
    const before = await read(counter);
    await work();
    const after = await read(counter);
    await client.query("ROLLBACK");
    return after - before;
  }
  return { sql: database.sql, client, db, count };
}

test("plans that were made on a drained queue do not read a whole backlog", async () => {
  const { sql, db, count } = await connectWithPlanCache();
  const lane = newUuid();
  const fill = () =>
    sql(
      `INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, due_at, chain, position)
       SELECT gen_random_uuid(), $1, $1, 1, 'a', 1, now() - interval '1 min', n % 1000, n FROM generate_series(1, 20000) n`,
      [lane],
    );
  async function claimAndPark() {
    await claim(db, lane, [{ lane, claimed: [], queues: [{ isRetry: false, lowerBound: 0, limit: 10 }] }]);
    await parkBlocked(db, null, [{ lane, chain: "5", position: 15_005 }]);
  }
  await fill();
  for (const step of ["ANALYZE", "DELETE FROM", "VACUUM ANALYZE"]) await sql(`${step} pending_deliveries`);
  await sql("ALTER TABLE pending_deliveries SET (autovacuum_enabled = false)");
  await claimAndPark();
  await fill();
  expect(await count("tuples_returned", claimAndPark)).toSatisfy((rows) => rows >= 15 && rows < 200);
});

test("payloads are looked for only in their own days, and a busy connection plans afresh", async () => {
  const { sql, client, db, count } = await connectWithPlanCache();
  const ids = [10, 0].map((days) => firstUuidAt(Date.now() - days * 24 * HOUR));
  await ensurePartitions(db, Date.now() - 10 * 24 * HOUR, Date.now());
  const store = (list) =>
    sql(
      `INSERT INTO events (id, tenant_id, type, data, size_bytes) SELECT id, 1, 'a', '1', 1 FROM unnest($1::uuid[]) id`,
      [list],
    );
  await store(ids);
  await sql("VACUUM ANALYZE events");
  await sql(
    `ALTER TABLE ${(await sql("SELECT tableoid::regclass AS name FROM events ORDER BY id"))[1].name} SET (autovacuum_enabled = false)`,
  );
  const load = async () =>
    expect(await loadMessages(db, ids)).toMatchObject(ids.map((eventId) => ({ eventId })));
  expect(await count("numscans", load)).toBe(2);

  await store(Array.from({ length: 10_000 }, () => newUuid()));
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const slow = client.query("SELECT $1::int", [1]);
  vi.advanceTimersByTime(60_000);
  await slow;
  await load();
  expect(await count("blocks_fetched", load)).toBeLessThan(20);
});

test("a delivery that commits long after its due time is still found", async () => {
  await product.hookhaul.startWorker();
  const hanging = gate();
  const { tenant, receiver } = await laneOf(product, ({ json }) =>
    json.data === "first" ? hanging.opened : 200,
  );
  await tenant.publish({ data: "first" });
  await receiver.received(1);
  await product.sql(`
    CREATE FUNCTION backdate() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN NEW.due_at = now() - interval ''1 minute''; RETURN NEW; END';
    CREATE TRIGGER backdate BEFORE INSERT ON pending_deliveries FOR EACH ROW EXECUTE FUNCTION backdate()`);
  onTestFinished(() => product.sql("DROP TRIGGER backdate ON pending_deliveries"));
  await tenant.publish({ data: "late" });
  expect((await receiver.received(2))[1].json.data).toBe("late");
  hanging.open(200);
});

test("a publish makes its own partition, without waiting for a reader", async () => {
  const { tenant } = await laneOf(product);
  const partitions = await product.sql("SELECT relname FROM pg_class WHERE relispartition AND relkind = 'r'");
  expect(partitions.length).toBeGreaterThan(0);
  await product.sql(`DROP TABLE ${partitions.map(({ relname }) => relname).join()}`);
  await openTransaction(product, "SELECT FROM events, deliveries, attempts");

  await tenant.publish();
  await product.hookhaul.startWorker();
  expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
});

test("no shared row is updated for each publish or successful attempt", async () => {
  await product.hookhaul.startWorker();
  const hanging = gate();
  const answer = ({ json }) => (json.data === "keeps the lane owned" ? hanging.opened : 200);
  const { id, tenant, receiver } = await laneOf(product, answer, { timeout_ms: 60_000 });
  await tenant.publish({ data: "keeps the lane owned" });
  await receiver.received(1);
  const versions = () =>
    product.sql(
      `SELECT t.xmin::text a, e.xmin::text b, l.xmin::text c FROM tenants t, endpoints e, lanes l
       WHERE e.id = $1 AND t.id = e.tenant_id AND l.endpoint_id = e.id`,
      [uuidOf(id)],
    );
  const before = await versions();

  for (let n = 0; n < 20; n++) await tenant.publishMany(10);
  await expect.poll(() => tenant.deliveries({ status: "delivered" })).toHaveLength(200);
  expect(await versions()).toEqual(before);
  hanging.open(200);
});
