import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { firstUuidAt } from "@/lib/contract/ids";
import { HOUR, laneOf } from "@/tests/pipeline/support";
import { startReceiver, useProduct } from "@/tests/support";
import { DAY, partitionsOf, seedDay } from "./support";

const product = useProduct({ webs: 0, workers: 0 });

afterEach(async () => {
  const { webs, workers } = product.hookhaul;
  await Promise.all([...webs, ...workers].map((each) => each.stop()));
});

const ahead = (ms) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "shift-clock.cjs"))}`,
  SHIFT_CLOCK_MS: String(ms),
});
const isAboutNow = (time) => Math.abs(new Date(time) - Date.now()) < HOUR / 2;

test("processes whose clocks are a year ahead go by Postgres's, before and after the correction", async () => {
  const web = await product.hookhaul.startWeb(ahead(365 * DAY));
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const endpoint = await tenant.endpoint(receiver);
  const [old, recent] = [await seedDay(product, endpoint, 100, 1), await seedDay(product, endpoint, 50, 1)];
  const event = await tenant.publish({ idempotency_key: "once" });
  const link = await product.admin.tenants.createPortalLink({ id: tenant.id, expires_in_s: 60 });
  expect(
    [event.created_at, endpoint.updated_at, link.expires_at].filter((time) => !isAboutNow(time)),
  ).toEqual([]);

  // Each of these two is removed after the maintenance steps that could do harm.
  await product.sql("INSERT INTO notices VALUES ($1, 0, NULL, 'secret_old', '{}')", [firstUuidAt(0)]);
  await product.sql("INSERT INTO erasures VALUES ($1, now() - interval '1 hour'), ($2, now())", [
    firstUuidAt(0),
    firstUuidAt(1),
  ]);
  await product.sql(
    "INSERT INTO tenant_rollups (start, tenant_id, grain, counts) VALUES (now(), -1, 'day', '{}')",
  );
  const worker = await product.hookhaul.startWorker(ahead(365 * DAY));
  await expect.poll(() => product.sql("SELECT FROM notices WHERE tenant_id = 0")).toEqual([]);
  await expect
    .poll(() => product.sql("SELECT event_id FROM erasures"))
    .toEqual([{ event_id: firstUuidAt(1) }]);
  expect([await partitionsOf(product, old), await partitionsOf(product, recent)]).toEqual([0, 3]);
  expect(await product.sql("SELECT FROM tenant_rollups WHERE tenant_id = -1")).toHaveLength(1);
  expect(await tenant.publish({ idempotency_key: "once" })).toMatchObject({
    id: event.id,
    status: "duplicate",
  });
  await expect
    .poll(() => product.sql("SELECT round(clock_offset_ms / $1) AS days FROM processes", [DAY]))
    .toEqual([{ days: 365 }, { days: 365 }]);

  await receiver.received(1);
  for (const each of [web, worker]) each.signal("SIGUSR2");
  await tenant.publish();
  for (const request of await receiver.received(2)) request.verify(endpoint.secret);
  expect((await product.admin.notices.list({ tenant: tenant.id })).data).toEqual([]);
  expect(product.loggedErrors()).toEqual([]);
});

test("when Postgres's own clock is set back, ids, timestamps and a rate limit follow it", async () => {
  // Functions that come before pg_catalog in the search path stand in for the server's clock.
  await product.sql(`
    CREATE TABLE clock_shift AS SELECT interval '1 hour' AS shift;
    CREATE FUNCTION now() RETURNS timestamptz STABLE RETURN pg_catalog.now() + (SELECT shift FROM clock_shift);
    CREATE FUNCTION clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + (SELECT shift FROM clock_shift);
    DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$`);
  await Promise.all([product.hookhaul.startWeb(), product.hookhaul.startWorker()]);
  const { tenant, receiver } = await laneOf(product, undefined, { rate_limit: { per_second: 20, burst: 1 } });
  const sentAt = ({ headers }) => Number(headers["webhook-timestamp"]) * 1000;
  await tenant.publish();
  expect(isAboutNow(sentAt((await receiver.received(1))[0]))).toBe(false);
  await tenant.settled();

  await product.sql("UPDATE clock_shift SET shift = '0'");
  await expect
    .poll(async () => {
      const event = await tenant.publish();
      await tenant.settled();
      return [event.created_at, sentAt(receiver.requests.at(-1))].map(isAboutNow);
    })
    .toEqual([true, true]);
});
