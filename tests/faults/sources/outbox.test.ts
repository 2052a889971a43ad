import { expect, onTestFinished, test } from "vitest";
import { startPgBouncer } from "@/tests/deploy/pgbouncer";
import { sharedServers, startServers } from "@/tests/harness";
import { SHORT_LEASE } from "@/tests/pipeline/support";
import { eventsOf, newOutbox, newSource } from "@/tests/sources/support";
import { startPostgresProxy, startProduct } from "@/tests/support";
import { expectExactlyOnce } from "./exactly-once";

const numbered = (tenant, count) =>
  Array.from({ length: count }, (_, n) => ({ tenant: tenant.id, data: String(n), ordering_key: "k" }));
const dataOf = (rows) => rows.map(({ data }) => data);

test("each row of an outbox becomes exactly one event, in order, while workers are killed", async () => {
  const [product, outbox] = await Promise.all([startProduct({ workers: 2, env: SHORT_LEASE }), newOutbox()]);
  await expectExactlyOnce(product, {
    settings: outbox.settings,
    send: (messages) =>
      outbox.insert(
        messages.map(({ key, event }) => ({ ...event, data: JSON.stringify(event.data), ordering_key: key })),
      ),
    drained: outbox.drained,
  });
});

test("another worker takes over from one that froze before its delete, and neither repeats anything", async () => {
  const [product, outbox] = await Promise.all([startProduct({ env: SHORT_LEASE }), newOutbox()]);
  const [tenant, proxy] = await Promise.all([product.newTenant(), startPostgresProxy(outbox.url)]);
  const source = await newSource(product, { ...outbox.settings, url: proxy.url });
  const deletion = proxy.hold(/DELETE FROM "hookhaul_outbox" WHERE id/);
  const rows = numbered(tenant, 700);
  await outbox.insert([{ tenant: "nobody" }, ...rows]);
  await deletion.reached;
  const [frozen] = product.hookhaul.workers;
  frozen.signal("SIGSTOP");

  const holder = async () => (await product.sql("SELECT worker_id FROM source_leases"))[0].worker_id;
  const before = await holder();
  await product.hookhaul.startWorker();
  await expect.poll(holder).not.toBe(before);
  deletion.release();
  frozen.signal("SIGCONT");
  await outbox.drained();

  expect(dataOf(await eventsOf(product, tenant))).toEqual(dataOf(rows));
  expect(await source.get()).toMatchObject({ rejected: 1, rejected_pending: 1 });
});

test("an outbox is read through PgBouncer", async () => {
  const [product, outbox] = await Promise.all([startProduct(), newOutbox()]);
  const pooled = await startPgBouncer(sharedServers().postgresUrl, onTestFinished);
  const tenant = await product.newTenant();
  const source = await newSource(product, { ...outbox.settings, url: pooled(new URL(outbox.url).pathname) });
  const rows = numbered(tenant, 1200);
  await outbox.insert(rows);

  await source.reaches({ status: "running", accepted: 1200, lag: 0 });
  expect(dataOf(await eventsOf(product, tenant))).toEqual(dataOf(rows));
  await outbox.drained();
});

test("while Hookhaul's Postgres is down, rows stay in the outbox and none is rejected", async () => {
  const servers = await startServers();
  onTestFinished(() => servers.stop());
  const [product, outbox] = await Promise.all([startProduct({ servers }), newOutbox()]);
  const tenant = await product.newTenant();
  const source = await newSource(product, outbox.settings);
  await source.reaches({ lag: 0 });

  await servers.postgres.kill();
  const rows = numbered(tenant, 1200);
  await outbox.insert(rows);
  await expect.poll(() => product.hookhaul.logs()).toContain("Hookhaul cannot store events");
  expect(await outbox.count()).toBe(1200);

  await servers.postgres.restart();
  await outbox.drained();
  expect(dataOf(await eventsOf(product, tenant))).toEqual(dataOf(rows));
  await source.reaches({ status: "running", accepted: 1200, rejected: 0 });
});
