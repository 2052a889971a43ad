import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase, sharedServers } from "@/tests/harness";
import { BIN, run, scratchFolder } from "@/tests/launcher/launch";

const inBackup = (name) => join(import.meta.dirname, "format-1/backup", name);

test("the doctor can check a database of the last release before it is migrated", async () => {
  const database = await createDatabase({ empty: true });
  onTestFinished(() => database.drop());
  const pgRestore = join(dirname(sharedServers().pgDump), "pg_restore");
  execFileSync(pgRestore, ["--no-owner", `--dbname=${database.url}`, inBackup("database.dump")]);
  await database.sql("DELETE FROM processes");

  const env = {
    DATABASE_URL: database.url,
    REDIS_URL: sharedServers().redisUrl,
    HOOKHAUL_SECRET: readFileSync(inBackup("master-key"), "utf8").trim(),
    HOOKHAUL_NOTICE_TENANT: "ops",
  };
  const { stdout } = await run(scratchFolder(), [process.execPath, BIN, "doctor"], env).ended;
  expect(stdout).toMatch(/Schema +The next process to start applies/);
  expect(stdout).toMatch(/^ok +Master key/m);
  expect(stdout).not.toContain("could not run");
});
