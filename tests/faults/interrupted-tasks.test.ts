import { once } from "node:events";
import { createServer } from "node:net";
import pg from "pg";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { firstUuidAt, newUuid, uuidOf } from "@/lib/contract/ids";
import { startReceiver, useProduct } from "@/tests/support";
import { waitForTask, LONG_AGO, seedHistory, tenantClient } from "@/tests/support/history";

const DEAD_LETTERS = Number(process.env.DEAD_LETTERS ?? 6000);

const product = useProduct({ workers: 0 });
const startWorker = (env) => product.hookhaul.startWorker(env);
const countOf = async (from, values) =>
  (await product.sql(`SELECT count(*)::int FROM ${from}`, values))[0].count;

async function killWorkers() {
  for (const worker of product.hookhaul.workers) {
    worker.signal("SIGKILL");
    await worker.exited;
  }
}
afterEach(killWorkers);

async function withDeadLetters(count) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const endpoint = await tenant.endpoint(receiver, { paused: true });
  await seedHistory(product, endpoint, { count, key: "n % 100", sequence: "n" });
  const replay = () => product.admin.replays.create({ tenant: tenant.id, since: LONG_AGO });
  return { tenant, endpoint, replay };
}

/** Stops a replay in the middle of the batch that holds the endpoint's `nth` dead letter, until it is released. */
async function holdDeadLetter(endpoint, nth) {
  const client = new pg.Client(product.hookhaul.databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("BEGIN");
  await client.query(
    `SELECT FROM deliveries WHERE id = (SELECT id FROM deliveries WHERE endpoint_id = $1 ORDER BY id OFFSET $2 LIMIT 1)
     FOR UPDATE`,
    [uuidOf(endpoint.id), nth],
  );
  const waiting = () => countOf("pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))", [client.processID]);
  return {
    reached: () => expect.poll(waiting, { timeout: 120_000 }).toBe(1),
    release: () => client.query("COMMIT"),
  };
}

test(
  "a bulk replay whose worker is killed halfway queues each dead letter exactly once",
  { timeout: 300_000 },
  async () => {
    const { endpoint, replay } = await withDeadLetters(DEAD_LETTERS);
    const hold = await holdDeadLetter(endpoint, DEAD_LETTERS / 2);
    const started = await replay();
    await startWorker();
    await hold.reached();
    await killWorkers();
    await hold.release();
    const { status, queued } = await product.admin.replays.get({ id: started.id });
    expect([status, queued]).toEqual(["running", DEAD_LETTERS / 2 - ((DEAD_LETTERS / 2) % 1000)]);

    await startWorker();
    expect(await waitForTask(product, started, 120_000)).toMatchObject({
      total: DEAD_LETTERS,
      queued: DEAD_LETTERS,
    });
    const [counts] = await product.sql(
      `SELECT count(*)::int AS replays, count(DISTINCT replay_of)::int AS originals,
       (SELECT count(*)::int FROM pending_deliveries WHERE endpoint_id = $1) AS pending,
       (SELECT count(*)::int FROM dead_letters WHERE endpoint_id = $1 AND replayed) AS marked
     FROM deliveries WHERE endpoint_id = $1 AND replay_of IS NOT NULL`,
      [uuidOf(endpoint.id)],
    );
    expect(Object.values(counts)).toEqual(Array(4).fill(DEAD_LETTERS));
  },
);

test("a large replay alternates with another tenant's, and a cancelled replay leaves the rest for later", async () => {
  const [large, small] = await Promise.all([withDeadLetters(5000), withDeadLetters(5)]);
  const hold = await holdDeadLetter(large.endpoint, 1500);
  const { id } = await large.replay();
  const later = await small.replay();
  await startWorker();
  await hold.reached();
  expect(await product.admin.replays.get({ id: later.id })).toMatchObject({ status: "done", queued: 5 });

  await killWorkers();
  await hold.release();
  expect(await product.admin.replays.cancel({ id })).toMatchObject({
    status: "cancelled",
    total: 5000,
    queued: 1000,
  });
  await startWorker();
  await expect.poll(() => countOf("replay_items")).toBe(0);
  expect(await waitForTask(product, await large.replay())).toMatchObject({ total: 4000, queued: 4000 });
  expect(await product.admin.replays.get({ id })).toMatchObject({ queued: 1000 });
});

test("a tenant can have three replays running, and an admin more", async () => {
  const { tenant, replay } = await withDeadLetters(1);
  const { replays } = await tenantClient(product, tenant);
  const tries = await Promise.allSettled([1, 2, 3, 4, 5].map(() => replays.create({ since: LONG_AGO })));
  expect(tries.flatMap(({ reason }) => reason?.status ?? [])).toEqual([429, 429]);
  expect(await replays.create({ since: LONG_AGO, dry_run: true })).toEqual({ total: 1 });
  await replays.cancel({ id: tries.find(({ value }) => value).value.id });
  expect(await replays.create({ since: LONG_AGO })).toMatchObject({ status: "running", total: 1 });
  expect(await replay()).toMatchObject({ status: "running" });
});

test("a task that keeps failing backs off between retries, and delays no other task", async () => {
  const broken = newUuid();
  await product.sql("INSERT INTO tasks (id, kind, params) VALUES ($1, 'broadcast', '{}')", [broken]);
  onTestFinished(() => product.sql("DELETE FROM tasks WHERE id = $1", [broken]));
  await startWorker();
  await waitForTask(product, await product.admin.broadcasts.create({ type: "nobody.listens", data: {} }));
  const backoffs = () => [...product.hookhaul.logs().matchAll(/"restMs":(\d+)/g)].map(([, ms]) => Number(ms));
  await expect.poll(() => backoffs().slice(0, 2)).toEqual([1000, 2000]);
});

test("tasks and maintenance continue without Redis", async () => {
  const { tenant, replay } = await withDeadLetters(5);
  await tenant.publish({ idempotency_key: "live" });
  const expired = firstUuidAt(Date.now() - 73 * 3_600_000);
  await product.sql("INSERT INTO event_keys SELECT 0, n, $1, '', 0 FROM generate_series(1, 5001) n", [
    expired,
  ]);
  await product.sql(
    "INSERT INTO kept_replies VALUES ('old', '', '', now()), ('live', '', '', now() + '1 hour')",
  );
  const notRedis = createServer((socket) => socket.destroy());
  await once(notRedis.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void notRedis.close());

  await startWorker({ REDIS_URL: `redis://127.0.0.1:${notRedis.address().port}` });
  expect(await waitForTask(product, await replay())).toMatchObject({ queued: 5 });
  await expect
    .poll(() => product.sql("SELECT encode(id, 'escape') AS id FROM kept_replies"))
    .toEqual([{ id: "live" }]);
  expect(await product.sql("SELECT key FROM event_keys")).toEqual([{ key: "live" }]);
});
