import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "@/lib/platform/database/database";
import { terminalFor } from "@/tests/cli/support";
import { PAGES } from "@/tests/docs/pages";
import { BIN, run } from "@/tests/launcher/launch";
import { startPostgresProxy, startReceiver, useSharedProduct } from "@/tests/support";
import { eventsOf, newOutbox, newSource } from "./support";

const product = useSharedProduct();

async function setUp(settings) {
  const [tenant, outbox] = await Promise.all([product.newTenant(), newOutbox()]);
  const source = await newSource(product, { ...outbox.settings, ...settings });
  const data = async () => (await eventsOf(product, tenant)).map(({ data }) => data);
  return { tenant, outbox, source, data };
}

async function beginTransaction({ url }) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("BEGIN");
  return client;
}

const INSERT = "INSERT INTO hookhaul_outbox (tenant, type, data) VALUES ($1, 'order.created', $2)";

test("a row reaches the receiver with its bytes and all of its fields, and is then deleted", async () => {
  const { tenant, outbox, source } = await setUp();
  const receiver = await startReceiver();
  await tenant.endpoint(receiver);
  const data = '{"z": 1.10,\n "id":12345678901234567890, "a":"\\u00e9 é \\u0000", "z": null}';
  await outbox.sql(
    `INSERT INTO hookhaul_outbox (tenant, type, data, ordering_key, idempotency_key, tags, source, version, timestamp, metadata, deliver_at)
     VALUES ($1, 'order.created', $2, 'o1', 'i1', '{a,b}', 'shop', 'v1', '2026-07-01T09:30:00Z', '{"m": 1}', now())`,
    [tenant.id, data],
  );

  const [request] = await receiver.received(1);
  expect(request.rawData).toBe(data);
  expect(Date.parse(request.json.timestamp)).toBe(Date.parse("2026-07-01T09:30:00Z"));
  expect(await product.admin.events.get({ id: request.json.id })).toMatchObject({
    ordering_key: "o1",
    idempotency_key: "i1",
    tags: ["a", "b"],
    source: "shop",
    version: "v1",
  });
  await outbox.drained();
  await source.reaches({ status: "running", accepted: 1, rejected: 0, lag: 0 });
});

test("a transaction that commits late is not missed, and one that rolls back sends nothing", async () => {
  const { tenant, outbox, data } = await setUp();
  const [late, undone] = [await beginTransaction(outbox), await beginTransaction(outbox)];
  await late.query(INSERT, [tenant.id, '"late"']);
  await undone.query(INSERT, [tenant.id, '"undone"']);
  await outbox.sql(INSERT, [tenant.id, '"early"']);
  await expect.poll(data).toEqual(['"early"']);

  await undone.query("ROLLBACK");
  await late.query("COMMIT");
  await outbox.drained();
  expect(await data()).toEqual(['"early"', '"late"']);
});

test("a page that is read again, because its delete was lost, repeats no event and no rejected message", async () => {
  const { tenant, outbox, source, data } = await setUp();
  const rows = [{ tenant: tenant.id, data: "1" }, { tenant: "nobody" }].map((row) => ({
    ...row,
    message_id: crypto.randomUUID(),
  }));
  for (let times = 0; times < 2; times++) {
    await outbox.insert(rows);
    await outbox.drained();
  }
  expect(await data()).toEqual(["1"]);
  await source.reaches({ accepted: 1, rejected: 1, rejected_pending: 1 });
});

test("large rows are read a few at a time, in order", async () => {
  const { tenant, outbox, data } = await setUp();
  await outbox.sql(
    `INSERT INTO hookhaul_outbox (tenant, type, data)
     SELECT $1, 'a', to_json(rpad(n::text, CASE WHEN n < 12 THEN 900000 ELSE 3 END)) FROM generate_series(1, 30) n`,
    [tenant.id],
  );
  await outbox.drained();
  expect((await data()).map((text) => Number(JSON.parse(text)))).toEqual(
    Array.from({ length: 30 }, (_, n) => n + 1),
  );
});

test("a paused source reads nothing and reports its lag, until it is resumed", async () => {
  const { tenant, outbox, source, data } = await setUp();
  const { name } = source;
  expect(await product.admin.sources.pause({ name })).toMatchObject({ status: "paused" });
  const leases =
    "SELECT FROM source_leases l JOIN sources s ON s.id = source_id AND s.revision = l.revision WHERE name = $1";
  await expect.poll(() => product.sql(leases, [name])).toHaveLength(1);
  await outbox.sql(
    "INSERT INTO hookhaul_outbox (tenant, type, data, created_at) SELECT $1, 'a', '1', now() - interval '1 hour' FROM generate_series(1, 3)",
    [tenant.id],
  );
  await source.reaches({ status: "paused", lag: 3 });
  expect((await source.get()).lag_seconds).toBeGreaterThanOrEqual(3600);
  expect(await data()).toEqual([]);

  await product.admin.sources.resume({ name });
  await source.reaches({ status: "running", accepted: 3, lag: 0, lag_seconds: 0 });
});

test("a source that breaks says why, and recovers by itself", async () => {
  const { tenant, outbox, source } = await setUp();
  await outbox.sql("ALTER TABLE hookhaul_outbox RENAME TO moved");
  await source.reaches({ status: "failing", error: expect.stringContaining("hookhaul_outbox") });

  await outbox.sql("ALTER TABLE moved RENAME TO hookhaul_outbox");
  await outbox.insert([{ tenant: tenant.id }]);
  await source.reaches({ status: "running", error: null, accepted: 1 });
});

test("a table whose rows cannot be deleted is reported, and not read in a tight loop", async () => {
  const { tenant, outbox, source, data } = await setUp();
  await outbox.sql(`
    CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER keep BEFORE DELETE ON hookhaul_outbox FOR EACH ROW EXECUTE FUNCTION keep()`);
  await outbox.insert([{ tenant: tenant.id }]);
  await source.reaches({
    status: "failing",
    error: expect.stringContaining("remain after they are deleted"),
  });
  expect(await data()).toHaveLength(1);
});

test("a connection that breaks at the delete loses and repeats nothing", async () => {
  const [tenant, outbox] = await Promise.all([product.newTenant(), newOutbox()]);
  const proxy = await startPostgresProxy(outbox.url);
  await newSource(product, { ...outbox.settings, url: proxy.url });
  const cut = proxy.loseAnswer(/DELETE FROM "hookhaul_outbox" WHERE id/);
  await outbox.insert([{ tenant: tenant.id, data: "1" }]);
  await cut;
  await outbox.insert([{ tenant: tenant.id, data: "2" }]);
  await outbox.drained();
  expect((await eventsOf(product, tenant)).map(({ data }) => data)).toEqual(["1", "2"]);
});

test("the printed SQL makes a table that needs no more than INSERT to write, and SELECT and DELETE to read", async () => {
  const { tenant, outbox, source, data } = await setUp();
  const command = [process.execPath, BIN, "outbox", "sql", "--table", "billing.Outbox"];
  const { stdout } = await run(terminalFor(product).folder, command, {}).ended;
  const [reader, writer] = [`${source.name}_reader`, `${source.name}_writer`];
  await outbox.sql(`CREATE SCHEMA billing; ${stdout}
    CREATE ROLE ${reader} LOGIN PASSWORD 'p@ss#'; CREATE ROLE ${writer};
    GRANT USAGE ON SCHEMA billing TO ${reader}, ${writer};
    GRANT INSERT ON billing."Outbox" TO ${writer}; GRANT SELECT ON billing."Outbox" TO ${reader}`);
  const url = Object.assign(new URL(outbox.url), {
    username: reader,
    password: "p@ss#",
    search: "schema=billing",
  }).href;
  const save = () => product.admin.sources.put({ name: source.name, kind: "postgres", url, table: "Outbox" });
  await expect(save()).rejects.toThrow(/permission denied.*needs SELECT and DELETE/);

  await outbox.sql(`GRANT DELETE ON billing."Outbox" TO ${reader}`);
  await save();
  await outbox.sql(
    `SET ROLE ${writer}; INSERT INTO billing."Outbox" (tenant, type, data) VALUES ('${tenant.id}', 'a', '7')`,
  );
  await expect.poll(data).toEqual(["7"]);
});

test("the manual's inserts for pg and Prisma publish their events", async () => {
  const { tenant, outbox, data } = await setUp();
  const { blocks } = PAGES.find(({ path }) => path === "docs/sources.md");
  const [withPg, withPrisma] = blocks
    .filter(({ language }) => language === "js")
    .map(({ code }) => code.replaceAll("acme", tenant.id));
  const execute = (code, names) =>
    new Function(...Object.keys(names), `return (async () => { ${code} })()`)(...Object.values(names));

  const client = await beginTransaction(outbox);
  await execute(withPg, { client, order: { id: "pg" } });
  await client.query("COMMIT");
  const db = new Database(outbox.url, 20_000);
  onTestFinished(() => db.close());
  // Hookhaul's Prisma client has no model of orders.
  const insert = withPrisma.replace(/const order = .*/, "");
  await execute(insert, { prisma: db.prisma, order: { id: "prisma" } });
  await expect.poll(data).toEqual(['{"id":"pg"}', '{"id":"prisma"}']);
});

test("a discarded message that is read again is not listed again", async () => {
  const { outbox, source } = await setUp();
  const { name } = source;
  const rows = [1, 2].map(() => ({ tenant: "nobody", message_id: crypto.randomUUID() }));
  await outbox.insert(rows);
  await outbox.drained();
  await product.admin.sources.discardRejected({ name, id: (await source.rejected())[0].id });
  await product.admin.sources.discardAllRejected({ name });

  await outbox.insert(rows);
  await outbox.drained();
  expect(await source.get()).toMatchObject({ rejected: 2, rejected_pending: 0 });
});

test("a suspended tenant's rows become events, which are counted before the rows are deleted", async () => {
  const { tenant, outbox, source, data } = await setUp();
  await product.admin.tenants.update({ id: tenant.id, status: "suspended" });
  await outbox.insert([{ tenant: tenant.id, data: "1" }]);
  await outbox.drained();
  expect(await source.get()).toMatchObject({ accepted: 1, rejected: 0 });
  expect(await data()).toEqual(["1"]);
});

test.each([
  ["SQL_ASCII", ['"é"', "1"], ["invalid_json"]],
  ["LATIN1", ['"ÿ"', '"Ã©"', "1"], []],
])("no byte in a database with the encoding %s blocks the source", async (encoding, events, reasons) => {
  const [tenant, outbox] = await Promise.all([product.newTenant(), newOutbox({ encoding })]);
  const source = await newSource(product, outbox.settings);
  await outbox.sql(
    `INSERT INTO hookhaul_outbox (tenant, type, data)
     SELECT $1, 'a', convert_from(decode(hex, 'hex'), $2)::json FROM unnest('{22ff22,22c3a922,31}'::text[]) hex`,
    [tenant.id, encoding],
  );
  await outbox.drained();
  expect((await eventsOf(product, tenant)).map(({ data }) => data)).toEqual(events);
  expect((await source.rejected()).map(({ reason }) => reason)).toEqual(reasons);
});
