import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { createScheduledNotices } from "@/lib/features/notices/jobs";
import { mailNotices } from "@/lib/features/notices/mail";
import { createMailer } from "@/lib/platform/mail/mailer";
import { MINUTE } from "@/tests/stats/support";
import { startReceiver, useProduct } from "@/tests/support";
import { ONE_ATTEMPT, tenantClient } from "@/tests/support/history";
import { startMailServer, useRuntime } from "./support";

const product = useProduct();
const runtime = useRuntime(product, { HOOKHAUL_PORTAL_URL: "https://app.example.com/{tenant}?page={path}" });

const failingNotices = async ({ id }) =>
  (await product.admin.notices.list({ tenant: id, kind: "endpoint_failing" })).data;

test("a tenant chooses the delay, from five minutes to a day, and null restores an hour", async () => {
  const tenant = await product.newTenant();
  const { tenants } = await tenantClient(product, tenant);
  const set = (seconds) => tenants.update({ id: tenant.id, failing_notice_after_s: seconds });
  expect((await tenants.get({ id: tenant.id })).failing_notice_after_s).toBe(3600);
  for (const seconds of [299, 86_401]) await expect(set(seconds)).rejects.toMatchObject({ status: 422 });
  await set(300);
  expect((await product.admin.tenants.put({ id: tenant.id, name: "Renamed" })).failing_notice_after_s).toBe(
    300,
  );
  expect((await set(null)).failing_notice_after_s).toBe(3600);
});

test("the first notice comes when the tenant chose, names the endpoint, and is not held back by an earlier email", async () => {
  const [receiver, server] = [await startReceiver(() => 503), await startMailServer()];
  const [idle, busy, usual] = [
    await product.newTenant({ notification_emails: ["ops@example.com"] }),
    await product.newTenant({ failing_notice_after_s: 300 }),
    await product.newTenant(),
  ];
  const fields = { url: `${receiver.url}/orders?key=s3cret`, description: "Orders", config: ONE_ATTEMPT };
  const endpoints = await Promise.all([idle, busy, usual].map((tenant) => tenant.endpoint(receiver, fields)));
  const fail = (...tenants) => Promise.all(tenants.map((tenant) => tenant.publish().then(tenant.settled)));
  await fail(idle, busy, usual);
  await product.admin.tenants.update({ id: idle.id, failing_notice_after_s: 600 });
  await expect.poll(() => product.sql("SELECT FROM lanes WHERE lease_id IS NOT NULL")).toEqual([]);

  await product.sql(
    `UPDATE lanes SET state = jsonb_set(state, '{failingSince}', to_jsonb((state ->> 'failingSince')::bigint - $2))
     WHERE endpoint_id = ANY($1)`,
    [endpoints.slice(1).map(({ id }) => uuidOf(id)), 6 * MINUTE],
  );
  await fail(busy, usual);
  expect(await failingNotices(busy)).toMatchObject([
    { endpoint_description: "Orders", endpoint_url: `${receiver.url}/orders?key=********` },
  ]);

  const mailer = await createMailer(server.url, runtime.settings);
  const after = async (minutes) => {
    const now = Date.now() + minutes * MINUTE;
    await createScheduledNotices(runtime, now);
    await mailNotices(runtime, mailer, () => now, new AbortController().signal);
  };
  await after(6);
  await after(8);
  expect(await failingNotices(idle)).toEqual([]);
  await after(11);
  expect([(await failingNotices(idle)).length, (await failingNotices(usual)).length]).toEqual([1, 0]);
  await after(19);
  expect(server.mails.map(({ headers }) => headers.subject)).toEqual([
    `[Test] Deliveries dead-lettered: Orders (127.0.0.1:${receiver.port})`,
    `[Test] Endpoint failing: Orders (127.0.0.1:${receiver.port})`,
  ]);
  expect(server.mails[1].text).toContain(`https://app.example.com/${idle.id}?page=`);
});
