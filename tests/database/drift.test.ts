import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase } from "@/tests/harness";
import { schemaDiff } from "./schema-diff";

const schema = readFileSync("prisma/schema.prisma", "utf8");

async function migratedDatabase() {
  const database = await createDatabase();
  onTestFinished(database.drop);
  return database;
}

test("the migrations make the database that schema.prisma describes", async () => {
  const { url } = await migratedDatabase();
  expect(await schemaDiff(url, schema)).toBe("");
});

test.each([
  ["a missing column", "ALTER TABLE api_keys DROP hint", 'ADD COLUMN "hint"'],
  ["another type", "ALTER TABLE api_keys ALTER hint TYPE varchar(9)", '"hint" SET DATA TYPE TEXT'],
  ["a column that may be null", "ALTER TABLE api_keys ALTER hint DROP NOT NULL", '"hint" SET NOT NULL'],
  ["an extra index", "CREATE INDEX extra ON api_keys (hint)", 'DROP INDEX "extra"'],
  ["an extra column of a partitioned table", "ALTER TABLE events ADD extra int", 'DROP COLUMN "extra"'],
])("the check notices %s", async (_drift, change, remedy) => {
  const { url, sql } = await migratedDatabase();
  await sql(change);
  expect(await schemaDiff(url, schema)).toContain(remedy);
});
