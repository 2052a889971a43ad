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

/** Takes back this feature's migration, and applies it to what the database holds now. */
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

test("the longer retention wins, a worker without the setting keeps it, and a shorter one alone replaces it", async () => {
  const { id, tenant } = await laneOf(product);
  const day = await seedDay(product, { id }, 210, 1);
  const longer = await startWorker("365");
  await (await startWorker("30")).stop();
  await longer.stop();
  await startWorker(undefined);
  expect(await partitionsOf(product, day)).toBe(3);
  const message = { eventType: "a", payload: {}, payloadRetentionPeriod: 100 };
  const refusal = await product.request("POST", `/api/v1/app/${tenant.id}/msg`, { body: message });
  expect(refusal.text).toContain("kept for 365 days");

  await startWorker("100");
  expect(await partitionsOf(product, day)).toBe(0);
});
