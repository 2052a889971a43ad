import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startProduct, startReceiver } from "@/tests/support";
import { waitForTask } from "@/tests/support/history";
import { seedBacklog } from "@/tests/support/many-tenants";

/** More tenants than a replay runs at once, and more deliveries than one batch. */
const [TENANTS, COUNT] = [150, 4500];
const selection = { event_type: "bad.*", tag: "bad" };

async function killWorkers({ hookhaul }) {
  for (const worker of hookhaul.workers) {
    worker.signal("SIGKILL");
    await worker.exited;
  }
}

/** Starts a worker, and kills it in the middle of the batch that changes the `nth` oldest delivery. */
async function killWorkerAt(product, nth) {
  const client = new pg.Client(product.hookhaul.databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("BEGIN");
  await client.query(
    "SELECT FROM deliveries WHERE id = (SELECT id FROM deliveries ORDER BY id OFFSET $1 LIMIT 1) FOR UPDATE",
    [nth],
  );
  await product.hookhaul.startWorker();
  const blocked = "SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))";
  await expect.poll(() => product.sql(blocked, [client.processID]), { timeout: 120_000 }).toHaveLength(1);
  await killWorkers(product);
  await client.query("COMMIT");
}

test(
  "a cancellation and a replay across tenants each survive a killed worker",
  { timeout: 400_000 },
  async () => {
    const product = await startProduct({ workers: 0 });
    const { cancellations, replays, selections } = product.admin;
    const endpoint = await (await product.newTenant()).endpoint(await startReceiver(), { paused: true });
    await seedBacklog(product, endpoint, { tenants: TENANTS, count: COUNT });
    const counts = async () => (await selections.summary(selection)).by_status;

    const cancellation = await cancellations.create({ selection });
    await killWorkerAt(product, 1000);
    expect(await cancellations.get({ id: cancellation.id })).toMatchObject({
      status: "running",
      cancelled: 2000,
    });
    expect(await counts()).toMatchObject({ pending: COUNT - 2000, cancelled: 2000 });
    await product.hookhaul.startWorker();
    expect(await waitForTask(product, cancellation, 120_000)).toMatchObject({
      total: COUNT,
      cancelled: COUNT,
    });
    await killWorkers(product);

    const stopped = await replays.create({ ...selection, include: ["cancelled"] });
    await killWorkerAt(product, 50);
    const { queued } = await replays.cancel({ id: stopped.id });
    expect(queued).toBeGreaterThan(0);
    expect(await counts()).toMatchObject({ pending: queued });
    expect(await product.sql("SELECT id FROM tasks WHERE status = 'running'")).toEqual([]);

    const replay = await replays.create({ ...selection, include: ["cancelled"] });
    await killWorkerAt(product, 120);
    expect(await replays.get({ id: replay.id })).toMatchObject({ status: "running" });
    await product.hookhaul.startWorker();
    expect(await waitForTask(product, replay, 120_000)).toMatchObject({
      total: COUNT - queued,
      queued: COUNT - queued,
    });

    expect(await counts()).toEqual({ pending: COUNT, cancelled: COUNT, delivered: 0, dead_lettered: 0 });
    const groups = await product.sql(
      `SELECT array_agg(e.sequence::int ORDER BY p.position) AS sequences
     FROM pending_deliveries p JOIN events e ON e.id = p.event_id GROUP BY p.endpoint_id ORDER BY min(e.sequence)`,
    );
    const inOrder = (first) => Array.from({ length: COUNT / TENANTS }, (_, n) => first + n * TENANTS);
    expect(groups.map(({ sequences }) => sequences)).toEqual(
      Array.from({ length: TENANTS }, (_, n) => inOrder(n)),
    );
  },
);
