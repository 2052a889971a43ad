import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { migrate } from "@/lib/platform/database/migrate";
import { createDatabase } from "@/tests/harness";

const migrations = readdirSync("prisma/migrations")
  .filter((name) => /^\d/.test(name))
  .sort()
  .map((name) => ({
    migration_name: name,
    checksum: createHash("sha256")
      .update(readFileSync(`prisma/migrations/${name}/migration.sql`))
      .digest("hex"),
  }));
const LEDGER = "SELECT migration_name, checksum FROM _prisma_migrations ORDER BY migration_name";

async function emptyDatabase() {
  const database = await createDatabase({ empty: true });
  onTestFinished(database.drop);
  return database;
}

test("eight starts at once apply each migration once", async () => {
  const { url, sql } = await emptyDatabase();
  await Promise.all(Array.from({ length: 8 }, () => migrate(url)));
  expect(await sql(LEDGER)).toEqual(migrations);
});

test("a migration that differs from the one applied is rejected by name", async () => {
  const { url, sql } = await emptyDatabase();
  await migrate(url);
  await sql("UPDATE _prisma_migrations SET checksum = encode(sha256('an earlier text'), 'hex')");
  await expect(migrate(url)).rejects.toMatchObject({
    name: "StartupError",
    message: expect.stringContaining(`${migrations[0].migration_name} has changed`),
  });
});

test("a migration that fails halfway leaves nothing behind, and works once the cause is gone", async () => {
  const { url, sql } = await emptyDatabase();
  await sql("CREATE TABLE attempts (other_application int)");
  await expect(migrate(url)).rejects.toThrow(/"attempts" already exists.*\?schema=/);
  expect(await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toEqual([
    { tablename: "attempts" },
  ]);
  await sql("DROP TABLE attempts");
  await migrate(url);
  expect(await sql(LEDGER)).toEqual(migrations);
});

test("a migration that meets a dump's lock says so, lets requests through, and then continues", async () => {
  const { url, sql } = await emptyDatabase();
  const second = migrations[1].migration_name;
  await migrate(url);
  await sql(
    `ALTER TABLE kept_replies DROP COLUMN quotes; DELETE FROM _prisma_migrations WHERE migration_name = '${second}'`,
  );
  const dump = new pg.Client({ connectionString: url, application_name: "pg_dump" }).on("error", () => {});
  await dump.connect();
  onTestFinished(() => dump.end());
  await dump.query("BEGIN; LOCK TABLE kept_replies IN ACCESS SHARE MODE");
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());

  const migrated = migrate(url);
  await expect
    .poll(() => log.mock.calls.join())
    .toMatch(`${second} is waiting for a lock, probably held by pg_dump`);
  expect(await sql("SELECT FROM kept_replies")).toEqual([]);
  await dump.query("COMMIT");
  await migrated;
  expect(await sql(LEDGER)).toEqual(migrations);
});
