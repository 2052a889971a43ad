import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { migrate } from "@/lib/platform/database/migrate";
import { terminalFor } from "@/tests/cli/support";
import { createDatabase } from "@/tests/harness";
import { laneOf } from "@/tests/pipeline/support";
import { startProduct } from "@/tests/support";
import { startPgBouncer } from "./pgbouncer";

async function emptyDatabase() {
  const database = await createDatabase({ empty: true });
  onTestFinished(database.drop);
  return database;
}

async function expectDelivery(product) {
  const { tenant } = await laneOf(product);
  await tenant.publish();
  expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
  return tenant;
}

test("behind a pooler, ?schema= stops the start with the ALTER ROLE that makes it work", async () => {
  const { url, sql } = await emptyDatabase();
  const pooledUrl = async () =>
    `${(await startPgBouncer(url, onTestFinished))(new URL(url).pathname)}&schema=hooks`;
  const { message } = await migrate(await pooledUrl()).catch((error) => error);
  const inPublic = "SELECT FROM pg_tables WHERE schemaname = 'public'";
  expect(await sql(inPublic)).toEqual([]);

  await sql(/`(ALTER ROLE .*)`/.exec(message)[1]);
  await expectDelivery(await startProduct({ env: { DATABASE_URL: await pooledUrl() } }));
  expect(await sql(inPublic)).toEqual([]);
});

test("the pg_dump that `backup` names for a schema restores into another database", async () => {
  const [source, target] = await Promise.all([emptyDatabase(), emptyDatabase()]);
  await source.sql("CREATE TABLE users (name text)");
  const product = await startProduct({ env: { DATABASE_URL: `${source.url}&schema=hooks` } });
  const { id } = await expectDelivery(product);

  const { stderr } = await terminalFor(product).run("backup", "copy");
  const { pgDump, settings } = product.hookhaul;
  const dump = execFileSync(pgDump, [/--schema=\S+/.exec(stderr)[0], "--format=custom", source.url]);
  execFileSync(join(dirname(pgDump), "pg_restore"), ["--exit-on-error", "--dbname", target.url], {
    input: dump,
  });

  const restored = await startProduct({ env: { ...settings, DATABASE_URL: `${target.url}&schema=hooks` } });
  expect((await restored.admin.deliveries.list({ tenant: id })).data).toMatchObject([
    { status: "delivered" },
  ]);
  await expectDelivery(restored);
});
