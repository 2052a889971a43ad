import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { expectAccessible, expectPage, openPortal, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

const button = (within, name) => within.getByRole("button", { name, exact: true });
const holds = async () => (await product.admin.holds.list()).data;
const releaseAtEnd = () =>
  onTestFinished(async () => {
    for (const { id } of await holds()) await product.admin.holds.release({ id });
  });

async function choose(page, filter, value) {
  await button(page, filter).click();
  await page.getByRole("combobox", { name: filter }).fill(value);
  await page.keyboard.press("Enter");
}

async function expectCounts(page, counts) {
  for (const [status, count] of Object.entries(counts))
    await expectPage(page.locator(`main dt:text-is("${status}") + dd`)).toHaveText(String(count));
}

test("an admin follows the runbook: hold, cancel, release, export and undo", async () => {
  releaseAtEnd();
  const [receiver, page] = await Promise.all([startReceiver(), newPage()]);
  const tenants = await Promise.all([1, 2, 3].map(() => product.newTenant()));
  await Promise.all(tenants.map((tenant) => tenant.endpoint(receiver)));
  const publishToAll = (fields) => Promise.all(tenants.map((tenant) => tenant.publish(fields)));
  const bad = { type: "invoice.paid", tags: ["v2"] };
  const ids = (...lists) =>
    lists
      .flat()
      .map(({ id }) => id)
      .sort();
  const dialog = page.getByRole("dialog");

  const escaped = await publishToAll(bad);
  await receiver.received(3);
  await signIn(product, { page });
  await page.getByRole("link", { name: "Incidents" }).click();
  await choose(page, "Event type", "invoice.*");
  await expectCounts(page, { Pending: 0, Delivered: 3 });
  await expectPage(page.getByRole("table", { name: "Sample events" })).toContainText(escaped[0].id);

  await button(page, "Hold deliveries").click();
  await expectPage(dialog).toContainText("All tenants");
  await page.keyboard.type("Wrong amounts");
  await button(dialog, "Hold deliveries").dblclick();
  await expectPage(page.getByRole("list", { name: "Active holds" })).toContainText("Wrong amounts");
  expect((await holds()).map(({ selection }) => selection)).toEqual([{ event_type: "invoice.*" }]);

  const held = [...(await publishToAll(bad)), ...(await publishToAll(bad))];
  const fixed = await publishToAll({ type: "invoice.paid" });
  const unrelated = await publishToAll({ type: "order.created" });
  await receiver.received(6);
  await choose(page, "Tag", "v2");
  await expectCounts(page, { Pending: 6, Delivered: 3 });
  const row = page.getByRole("table", { name: "Tenants" }).getByRole("row", { name: tenants[0].id });
  await expectPage(row.getByRole("cell")).toHaveText([tenants[0].id, "2", "1", "0", "0"]);
  await expectAccessible(page);

  // Back changes the selection, so the confirmation for the old one must not stay.
  await button(page, "Cancel pending deliveries").click();
  await expectPage(button(dialog, "Cancel 6 pending deliveries")).toBeEnabled();
  await page.goBack();
  await expectPage(dialog).toBeHidden();
  await expectCounts(page, { Pending: 9 });
  await page.goForward();
  await expectCounts(page, { Pending: 6 });
  await button(page, "Cancel pending deliveries").click();
  await button(dialog, "Cancel 6 pending deliveries").click();
  await expectPage(dialog).toBeHidden();
  await page.reload();
  await expectPage(page.getByRole("list", { name: "Recent cancellations" })).toContainText(
    "Cancelled 6 deliveries.",
  );
  await expectCounts(page, { Pending: 0, Cancelled: 6 });

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export recipients").click(),
  ]);
  const csv = readFileSync(await download.path(), "utf8");
  expect(csv.match(/evt_\w+/g).sort()).toEqual(ids(escaped));
  for (const { id } of tenants) expect(csv).toContain(id);

  await button(page, "Release").click();
  await expectPage(dialog).toContainText("3 deliveries will be sent.");
  await button(dialog, "Release hold").click();
  await expectCounts(page, { Pending: 0, Delivered: 6, Cancelled: 6 });
  expect(ids(receiver.requests)).toEqual(ids(escaped, unrelated, fixed));

  await button(page, "Undo").click();
  await button(dialog, "Replay 6 cancelled deliveries").click();
  await expectPage(page.getByRole("list", { name: "Recent replays" })).toContainText("Queued 6 deliveries.");
  expect(ids(await receiver.received(15))).toEqual(ids(escaped, unrelated, fixed, held));
});

test("an admin replays the dead letters of one cause for every tenant, and dismisses the others", async () => {
  const [receiver, page] = await Promise.all([startReceiver(({ json }) => json.data), newPage()]);
  const tenants = await Promise.all([product.newTenant(), product.newTenant()]);
  for (const tenant of tenants) {
    await tenant.endpoint(receiver, { config: { retry_policy: { schedule_ms: [] } } });
    await tenant.publishMany(2, (n) => ({ type: "refund.made", data: [500, 404][n] }));
    await tenant.settled();
  }
  receiver.answer = () => 200;
  const dialog = page.getByRole("dialog");
  await signIn(product, { page, path: "/admin/incidents?event_type=refund.made" });
  await expectCounts(page, { "Dead-lettered": 4 });

  await button(page, "Dead-letter cause").click();
  await page.getByRole("option", { name: "HTTP 500" }).click();
  await expectCounts(page, { "Dead-lettered": 2 });
  // A hold cannot select by cause, so it would cover more than the counts show.
  await expectPage(button(page, "Hold deliveries")).toBeHidden();
  await button(page, "Replay dead letters").click();
  await button(dialog, "Replay 2 dead letters").click();
  await expect.poll(() => receiver.accepted.map(({ json }) => json.data)).toEqual([500, 500]);

  await button(page, "Clear dead-letter cause").click();
  await button(page, "Dismiss dead letters").click();
  await button(dialog, "Dismiss 2 dead letters").click();
  await expectPage(dialog).toBeHidden();
  expect((await product.admin.deadLetters.causes({ event_type: "refund.made" })).data).toEqual([]);
});

test("support sees why a selection is invalid, and undoes a tenant's own cancellation for that tenant only", async () => {
  const [receiver, page] = await Promise.all([startReceiver(), newPage({ expectedErrors: /status of 422/ })]);
  const tenants = await Promise.all([product.newTenant(), product.newTenant()]);
  for (const tenant of tenants) {
    await tenant.endpoint(receiver, { paused: true });
    await tenant.publish({ type: "plan.changed" });
    const { key } = await product.admin.apiKeys.create({
      tenant: tenant.id,
      name: "Own",
      scopes: ["read", "manage"],
    });
    await product.clientFor(key).cancellations.create({ selection: { event_type: "plan.changed" } });
    await tenant.settled();
  }

  await signIn(product, { page, role: "support", path: "/admin/incidents?event_type=plan*" });
  await expectPage(page.getByRole("main")).toContainText('a prefix such as "payment.*"');
  await button(page, "Clear event type").click();
  await choose(page, "Event type", "plan.*");
  await expectCounts(page, { Cancelled: 2 });
  await expectPage(
    page.getByRole("button", { name: /^(Pause all|Hold|Cancel|Replay|Dismiss dead)/ }),
  ).toHaveCount(0);

  await button(page.getByRole("listitem").filter({ hasText: tenants[1].id }), "Undo").click();
  await button(page.getByRole("dialog"), "Replay 1 cancelled delivery").click();
  await expect.poll(() => tenants[1].deliveries({ status: "pending" })).toHaveLength(1);
  expect(await tenants[0].deliveries({ status: "pending" })).toEqual([]);
});

test("every admin page has a banner for holds, and a tenant learns of a hold but not its reason", async () => {
  releaseAtEnd();
  const [receiver, tenant, page, portal] = await Promise.all([
    startReceiver(),
    product.newTenant(),
    newPage(),
    newPage(),
  ]);
  await tenant.endpoint(receiver);
  const reason = "Leaked <b>salaries</b>";
  await product.admin.holds.create({ selection: { tenant: tenant.id }, reason });
  await tenant.publish();
  const [delivery] = await tenant.deliveries();
  const banner = page.getByRole("region", { name: "Holds banner" });

  await signIn(product, { page });
  for (const link of await page.locator("nav[aria-label=Main] a[href^='/admin']").all()) {
    await link.click();
    await expectPage(link).toHaveAttribute("aria-current", "page");
    await expectPage(banner).toContainText("A hold is stopping some deliveries");
  }
  await expectPage(banner).toContainText(reason);
  await expectPage(banner).toContainText(`Tenant ${tenant.id}`);

  await openPortal(product, tenant, { page: portal, path: `/portal/deliveries?open=${delivery.id}` });
  await expectPage(portal.getByRole("dialog")).toContainText(
    "The operator of this service is holding this delivery.",
  );
  expect(await portal.content()).not.toContain("salaries");

  await banner.getByRole("link", { name: "View holds" }).click();
  await button(page, "Select deliveries").click();
  await expectCounts(page, { Pending: 1 });
  await button(page, "Pause all sending").click();
  const dialog = page.getByRole("dialog");
  await expectPage(dialog).toContainText("No tenant will receive any event.");
  await page.keyboard.type("Unknown cause\n");
  await expectPage(banner).toContainText("All sending is paused, for every tenant");
  expect((await holds()).map(({ selection }) => selection)).toEqual([{}, { tenant: tenant.id }]);
  await expectAccessible(page);

  await button(page, "Resume sending").click();
  await button(dialog, "Resume sending").click();
  await expectPage(banner).toContainText("A hold is stopping some deliveries");
  await button(page, "Release").click();
  await button(dialog, "Release hold").click();
  await expectPage(banner).toBeHidden();
  await receiver.received(1);
});
