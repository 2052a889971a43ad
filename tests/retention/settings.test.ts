import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { firstUuidAt } from "@/lib/contract/ids";
import { laneOf } from "@/tests/pipeline/support";
import { useProduct } from "@/tests/support";
import { partitionsOf, seedDay } from "./support";

const product = useProduct({ workers: 0 });

const MIGRATION = "prisma/migrations/20270102060000_retention_and_archive_erasures/migration.sql";

/** Starts a worker and waits for its first pass, of which removing old notices is the last step. */
async function startWorker(days) {
  await product.sql("INSERT INTO notices VALUES ($1, 0, NULL, 'secret_old', '{}') ON CONFLICT DO NOTHING", [
    firstUuidAt(0),
  ]);
  const worker = await product.hookhaul.startWorker({ HOOKHAUL_RETENTION_DAYS: days });
  await expect.poll(() => product.sql("SELECT FROM notices WHERE tenant_id = 0")).toEqual([]);
  return worker;
}

/** Reverts this feature's migration, and applies it to what the database holds now. */
const upgrade = () =>
  product.sql(`
    DROP TABLE archive_erasures;
    ALTER TABLE installation DROP retention_days, DROP archived_before;
    ALTER TABLE processes DROP retention_days;
    ${readFileSync(MIGRATION, "utf8")}`);

test("an upgraded database with history beyond the default keeps it while no process has the setting", async () => {
  const { id } = await laneOf(product);
  await seedDay(product, { id }, 89, 1);
  await upgrade();
  expect(await product.sql("SELECT retention_days FROM installation")).toEqual([{ retention_days: 90 }]);

  const day = await seedDay(product, { id }, 200, 1);
  await upgrade();
  const worker = await product.hookhaul.startWorker();
  await expect.poll(() => product.hookhaul.logs()).toContain("no stored retention");
  await worker.stop();
  expect(await partitionsOf(product, day)).toBe(3);
});

test("a shorter retention applies only once no process has had the longer value for ten minutes", async () => {
  const { id, tenant } = await laneOf(product);
  const day = await seedDay(product, { id }, 210, 1);
  const runOnePass = async (days) => (await startWorker(days)).stop();
  const longer = await startWorker("365");
  await runOnePass("30");
  expect(await partitionsOf(product, day), "while the longer value's process runs").toBe(3);

  await longer.stop();
  await runOnePass("30");
  expect(await partitionsOf(product, day), "while that process restarts").toBe(3);

  await product.sql(
    "UPDATE processes SET seen_at = now() - interval '11 min' WHERE retention_days IS NOT NULL",
  );
  await runOnePass(undefined);
  expect(await partitionsOf(product, day), "with no process that has the setting").toBe(3);
  const message = { eventType: "a", payload: {}, payloadRetentionPeriod: 100 };
  const response = await product.request("POST", `/api/v1/app/${tenant.id}/msg`, { body: message });
  expect(response.text).toContain("kept for 365 days");

  await startWorker("100");
  expect(await partitionsOf(product, day)).toBe(0);
});
