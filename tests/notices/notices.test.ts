import { expect, onTestFinished, test, vi } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { insertNotices } from "@/lib/features/notices/notice-store";
import { createMailer } from "@/lib/platform/mail/mailer";
import { createScheduledNotices } from "@/lib/features/notices/jobs";
import { mailNotices } from "@/lib/features/notices/mail";
import { publishNotices } from "@/lib/features/notices/publish";
import { announceWebhookIps } from "@/lib/features/webhook-ips/announce";
import { readWebhookIps } from "@/lib/features/webhook-ips/read";
import { laneOf, SHORT_LEASE } from "@/tests/pipeline/support";
import { DAY, HOUR, MINUTE } from "@/tests/stats/support";
import { startReceiver, useProduct } from "@/tests/support";
import { ONE_ATTEMPT, seedHistory, tenantClient } from "@/tests/support/history";
import { startMailServer, useRuntime } from "./support";

const product = useProduct({ env: { ...SHORT_LEASE, HOOKHAUL_NOTICE_TENANT: "operations" } });
const runtime = useRuntime(product, { HOOKHAUL_PUBLIC_URL: "https://hooks.example.com" });

const noticesOf = async ({ id }, filter) =>
  (await product.admin.notices.list({ tenant: id, ...filter })).data.reverse();
const kindsOf = async (tenant) => (await noticesOf(tenant)).map(({ kind }) => kind);
const healthKindsOf = async ({ tenant }) =>
  (await kindsOf(tenant)).filter((kind) => kind.startsWith("endpoint_"));

/** Twice at once, as two workers would. */
const createNoticesIn = (ms) =>
  Promise.all([1, 2].map(() => createScheduledNotices(runtime, Date.now() + ms)));

async function addNotice(
  endpoint,
  kind,
  detail = { failing_since: "2026-07-01T09:30:00Z", http_status: 503 },
) {
  const { tenantId, id } = await runtime.db.prisma.endpoint.findUnique({
    where: { id: uuidOf(endpoint.id) },
  });
  await insertNotices(runtime.db, [{ tenantId, endpointId: id, kind, detail }]);
}

async function mailingTo(server) {
  const mailer = await createMailer(server.url, runtime.settings);
  const pass = (now) => mailNotices(runtime, mailer, () => now, new AbortController().signal);
  return (ms) => Promise.all([pass(Date.now() + ms), pass(Date.now() + ms)]);
}

const readIps = () => product.request("GET", "/.well-known/webhook-ips", { key: null });

// First in the file, so that its response has left the cache when a list is announced.
test("there are no sending addresses until the operator has named some", async () => {
  expect((await readIps()).status).toBe(404);
});

test("with no further attempts, five days bring two warnings and then disable, each once, through crashes", async () => {
  const lanes = await Promise.all([1, 2, 3, 4].map(() => laneOf(product, () => 503, ONE_ATTEMPT)));
  const [down, blip, fixed, paused] = lanes;
  await Promise.all(lanes.map(({ tenant }) => tenant.publish().then(tenant.settled)));
  const [worker] = product.hookhaul.workers;
  worker.signal("SIGKILL");
  await worker.exited;
  fixed.receiver.answer = () => 200;
  await product.admin.endpoints.test({ id: fixed.id });
  await product.admin.endpoints.pause({ id: paused.id });
  await product.sql(
    `WITH gone AS (DELETE FROM leases) UPDATE lanes SET lease_id = NULL, state = CASE WHEN endpoint_id = $1 THEN state
       ELSE jsonb_set(state, '{lastFailure,at}', to_jsonb((state ->> 'failingSince')::bigint + $2)) END`,
    [uuidOf(blip.id), HOUR],
  );

  const { db } = runtime;
  const crashing = Object.assign(Object.create(db), {
    transaction: (work) =>
      db.transaction((store) => work(store).then(() => Promise.reject(new Error("crash")))),
  });
  const expectedKinds = [];
  for (const [hours, kind] of [
    [1, "endpoint_failing"],
    [96, "endpoint_last_warning"],
    [120, "endpoint_disabled"],
  ]) {
    await createNoticesIn(hours * HOUR - 5 * MINUTE);
    await expect(
      createScheduledNotices({ ...runtime, db: crashing }, Date.now() + hours * HOUR),
    ).rejects.toThrow("crash");
    expect(await healthKindsOf(down)).toEqual(expectedKinds);
    expect((await product.admin.endpoints.get({ id: down.id })).status).toBe("active");
    await createNoticesIn(hours * HOUR);
    expectedKinds.push(kind);
    expect(await healthKindsOf(down)).toEqual(expectedKinds);
  }
  await createNoticesIn(30 * DAY);
  expect(await Promise.all(lanes.map(healthKindsOf))).toEqual([expectedKinds, ["endpoint_failing"], [], []]);
  expect((await product.admin.endpoints.get({ id: down.id })).status).toBe("disabled");

  await product.hookhaul.startWorker();
  blip.receiver.answer = () => 200;
  await Promise.all([down, blip].map(({ tenant }) => tenant.publish()));
  expect((await down.tenant.settled())[0].failure_reason).toBe("endpoint_disabled");
  await blip.tenant.settled();
  expect(await healthKindsOf(blip)).toEqual(["endpoint_failing", "endpoint_recovered"]);
  expect(await healthKindsOf(down)).toEqual(expectedKinds);
});

test("dead letters are counted once each, in at most one notice a day, and an old secret is named once", async () => {
  const [tenant, stranger] = [await product.newTenant(), await product.newTenant()];
  const endpoint = await tenant.endpoint(await startReceiver(), { paused: true });
  const counts = async () =>
    (await noticesOf(tenant, { kind: "dead_letters" })).map(({ detail }) => detail.count);
  await seedHistory(product, endpoint, { count: 1200 });
  await seedHistory(product, endpoint, { count: 5, cause: "endpoint_disabled" });
  await createNoticesIn(4 * MINUTE);
  expect(await counts()).toEqual([]);
  await createNoticesIn(6 * MINUTE);
  await seedHistory(product, endpoint, { count: 3, cause: "timeout" });
  await product.sql("UPDATE dead_letters SET buried_at = now() + interval '1 hour' WHERE cause = 'timeout'");
  await createNoticesIn(23 * HOUR);
  expect(await counts()).toEqual([1200]);
  await createNoticesIn(25 * HOUR);
  await createNoticesIn(89 * DAY);
  expect(await counts()).toEqual([1200, 3]);

  const secrets = async () =>
    (await noticesOf(tenant, { kind: "secret_old" })).map(({ detail }) => detail.secret_rotated_at);
  expect(await secrets()).toEqual([]);
  await createNoticesIn(90 * DAY + MINUTE);
  await createNoticesIn(200 * DAY);
  await product.admin.endpoints.rotateSecret({ id: endpoint.id });
  await createNoticesIn(91 * DAY);
  const rotated = await product.admin.endpoints.get({ id: endpoint.id });
  expect(await secrets()).toEqual([endpoint.secret_rotated_at, rotated.secret_rotated_at]);

  const own = await (await tenantClient(product, tenant)).notices.list({ limit: 3 });
  expect((await noticesOf(tenant, { cursor: own.next_cursor })).map(({ message }) => message)).toEqual([
    expect.stringMatching(/^1,200 deliveries will not/),
  ]);
  const other = await tenantClient(product, stranger);
  expect((await other.notices.list({ endpoint_id: endpoint.id })).data).toEqual([]);
});

test("an outage sends one email to each address and then none for an hour, and users' text stays text", async () => {
  const server = await startMailServer();
  const sendEmailsIn = await mailingTo(server);
  const name = "=?utf-8?B?SGk=?=\r\nBcc: x@example.com";
  const tenant = await product.newTenant({ name, notification_emails: ["a@example.com", "b@example.com"] });
  const receiver = await startReceiver();
  const description = "<script>e</script>\r\n.\r\n* Endpoint recovered\u202e";
  const endpoints = await Promise.all(
    Array.from({ length: 30 }, () =>
      tenant.endpoint(receiver, { description, url: `${receiver.url}/t0ken` }),
    ),
  );
  for (const endpoint of endpoints) await addNotice(endpoint, "endpoint_failing");
  await addNotice(endpoints[7], "endpoint_disabled");
  await sendEmailsIn(0);
  expect(server.mails).toEqual([]);
  await sendEmailsIn(2 * MINUTE);

  expect(server.mails.map(({ to }) => to).sort()).toEqual([["a@example.com"], ["b@example.com"]]);
  const [{ headers, text }] = server.mails;
  expect(headers).toMatchObject({
    from: "Hookhaul <webhooks@hooks.example.com>",
    subject: `[= ?utf-8?B?SGk= ?= Bcc: x@example.com] Endpoint disabled: <script>e</script> . * Endpoint recovered (127.0.0.1:${receiver.port}), and 30 more notices`,
    "content-type": "text/plain; charset=utf-8",
  });
  expect(headers.bcc).toBeUndefined();
  expect(text.split("\n\n")[1].split("\n")).toEqual([
    `Endpoint 127.0.0.1:${receiver.port} | <script>e</script> . * Endpoint recovered | ${endpoints[7].id}`,
    expect.stringMatching(/^\* Endpoint failing .* since 2026-07-01 09:30 UTC \(last error: status 503\)/),
    expect.stringMatching(/^\* Endpoint disabled /),
    `https://hooks.example.com/portal/endpoints/${endpoints[7].id}`,
  ]);
  expect(text).toContain("The portal has 5 more notices");
  expect(text).not.toContain("t0ken");

  await addNotice(endpoints[0], "endpoint_recovered", {});
  await sendEmailsIn(3 * MINUTE);
  await product.admin.tenants.update({ id: tenant.id, notification_emails: ["a@example.com"] });
  await sendEmailsIn(55 * MINUTE);
  expect(server.mails).toHaveLength(2);
  await sendEmailsIn(65 * MINUTE);
  await sendEmailsIn(5 * HOUR);
  expect(server.mails.slice(2)).toMatchObject([
    {
      to: ["a@example.com"],
      headers: { subject: expect.stringMatching(/Endpoint recovered: <script>.* \([\d.:]+\)$/) },
    },
  ]);
  expect(await product.sql("SELECT FROM mailboxes")).toEqual([]);
});

test("a rejected address delays no other, and only a lasting rejection ends the retries", async () => {
  const server = await startMailServer();
  const sendEmailsIn = await mailingTo(server);
  server.rejectedRecipients = { "full@example.com": 452, "gone@example.com": 550 };
  const notification_emails = [...Object.keys(server.rejectedRecipients), "good@example.com"];
  const tenant = await product.newTenant({ notification_emails });
  await addNotice(await tenant.endpoint(await startReceiver()), "endpoint_failing");
  await sendEmailsIn(0);
  await sendEmailsIn(2 * MINUTE);
  expect(server.mails.map(({ to }) => to)).toEqual([["good@example.com"]]);

  await product.sql("UPDATE mailboxes SET tries = 72 WHERE tries > 0");
  await sendEmailsIn(3 * DAY);
  server.rejectedRecipients = {};
  await sendEmailsIn(4 * DAY);
  expect(server.mails.map(({ to }) => to)).toEqual([["good@example.com"], ["full@example.com"]]);
});

test("a message that gets a 5xx at DATA is dropped and logged, and a 4xx is retried", async () => {
  const server = await startMailServer();
  const sendEmailsIn = await mailingTo(server);
  const warn = vi.spyOn(runtime.log, "warn");
  onTestFinished(() => warn.mockRestore());
  server.rejectedMessages = { "later@example.com": 451, "spam@example.com": 554 };
  const tenant = await product.newTenant({ notification_emails: Object.keys(server.rejectedMessages) });
  await addNotice(await tenant.endpoint(await startReceiver()), "endpoint_failing");
  await sendEmailsIn(0);
  await sendEmailsIn(2 * MINUTE);
  expect(warn.mock.calls.filter(([, message]) => message.includes("will not be retried"))).toMatchObject([
    [{ tenant: tenant.id, reason: expect.stringContaining("554") }, expect.any(String)],
  ]);

  await product.sql("UPDATE mailboxes SET tries = 72 WHERE tries > 0");
  await sendEmailsIn(3 * DAY);
  server.rejectedMessages = {};
  await sendEmailsIn(4 * DAY);
  expect(server.mails.map(({ to }) => to)).toEqual([["later@example.com"]]);
});

test("notices from a mail server outage of several days are sent in one email afterwards", async () => {
  const server = Object.assign(await startMailServer(), { isDown: true });
  const sendEmailsIn = await mailingTo(server);
  const tenant = await product.newTenant({ notification_emails: ["d@example.com"] });
  const endpoint = await tenant.endpoint(await startReceiver());
  await addNotice(endpoint, "endpoint_failing");
  await sendEmailsIn(0);
  await sendEmailsIn(HOUR);
  await addNotice(endpoint, "endpoint_last_warning");
  await sendEmailsIn(DAY);
  await sendEmailsIn(9 * DAY);
  server.isDown = false;
  await sendEmailsIn(10 * DAY);
  expect(server.mails).toMatchObject([
    { text: expect.stringMatching(/Endpoint failing.*\n.*about to be disabled/) },
  ]);
});

test("a mail server that hangs delays no delivery, and a worker that dies on it loses no notice", async () => {
  const server = Object.assign(await startMailServer(), { hangs: true });
  const replaceWorker = async () => {
    product.hookhaul.workers[0].signal("SIGKILL");
    await product.sql("WITH gone AS (DELETE FROM leases) UPDATE lanes SET lease_id = NULL");
    await product.hookhaul.startWorker({ SMTP_URL: server.url });
  };
  const hurry = () =>
    product.sql("UPDATE mailboxes SET due_at = now() WHERE address = 'c@example.com' RETURNING 1");
  const [gone, healthy] = [await laneOf(product, () => 410), await laneOf(product)];
  await product.admin.tenants.update({ id: gone.tenant.id, notification_emails: ["c@example.com"] });
  await gone.tenant.publish().then(gone.tenant.settled);
  await replaceWorker();
  await expect.poll(hurry).toHaveLength(1);
  await expect.poll(() => server.waiting).toHaveLength(1);

  await healthy.tenant.publishMany(50);
  await healthy.receiver.received(50);
  expect(product.hookhaul.logs()).not.toContain("an email could not be sent");

  server.hangs = false;
  await hurry();
  await replaceWorker();
  await expect
    .poll(() => server.mails)
    .toMatchObject([{ text: expect.stringContaining("responded with 410 Gone") }]);
});

test("the operator gets each notice as a signed webhook, but none about its own endpoints", async () => {
  await product.sql("UPDATE notices SET published_at = now()");
  const customer = await laneOf(product, () => 410);
  await customer.tenant.publish();
  await customer.tenant.settled();

  const [receiver, broken] = [await startReceiver(), await startReceiver(() => 410)];
  const operations = { id: "operations" };
  await product.admin.tenants.put({ id: "being-set-up", name: "Operations" });
  const subscribe = ({ url }) =>
    product.admin.endpoints.create({ tenant: "being-set-up", url, event_types: ["hookhaul.*"] });
  const [{ secret }] = [await subscribe(receiver), await subscribe(broken)];
  await product.sql("UPDATE tenants SET external_id = 'operations' WHERE external_id = 'being-set-up'");

  const [request] = await receiver.received(1);
  const [notice] = await noticesOf(customer.tenant);
  expect(request.verify(secret)).toMatchObject({ type: "hookhaul.endpoint_disabled", data: notice });
  await expect.poll(() => kindsOf(operations)).toEqual(["endpoint_disabled"]);
  await publishNotices(runtime, operations.id, Date.now());
  expect(await product.sql("SELECT FROM notices WHERE published_at IS NULL")).toEqual([]);
  expect((await product.admin.events.list({ tenant: operations.id })).data).toHaveLength(1);
});

test("a change of the sending addresses is published, and announced to tenants, 48 hours ahead", async () => {
  const { tenant } = await laneOf(product);
  const [old, kept, fresh] = ["192.0.2.1", "192.0.2.2", "2001:db8::/64"];
  const now = Date.now();
  await announceWebhookIps(runtime.db, [old, kept], now);
  await announceWebhookIps(runtime.db, [kept, fresh], now);
  await announceWebhookIps(runtime.db, [kept, fresh], now + HOUR);

  const effective_at = new Date(now + 48 * HOUR).toISOString();
  await expect
    .poll(async () => (await readIps()).json)
    .toEqual({
      ips: [old, kept, fresh],
      changes: [
        { ip: old, change: "remove", effective_at },
        { ip: fresh, change: "add", effective_at },
      ],
    });
  expect(await noticesOf(tenant)).toMatchObject([
    { endpoint_id: null, detail: { added: [fresh], removed: [old], effective_at } },
  ]);
  expect(await readWebhookIps(runtime.db, now + 48 * HOUR)).toEqual({ ips: [kept, fresh], changes: [] });

  await announceWebhookIps(runtime.db, [old, fresh], now + 2 * HOUR, true);
  expect(await readWebhookIps(runtime.db, now + 2 * HOUR)).toEqual({ ips: [old, fresh], changes: [] });
});
