import { expect, test } from "vitest";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { ONE_ATTEMPT, seedHistory } from "@/tests/support/history";
import { expectAccessible, expectPage, openPortal, useBrowser } from "./support";

const product = useSharedProduct();
const newPage = useBrowser(product);

const button = (page, name) => page.getByRole("button", { name, exact: true });
const rowsOf = (page) => page.locator("table[aria-busy=false] tbody tr");

async function setUp(answer) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  const endpoint = await tenant.endpoint(receiver, { config: ONE_ATTEMPT });
  const open = async (path, options) => openPortal(product, tenant, { page: await newPage(options), path });
  return { tenant, receiver, endpoint, open };
}

test("a list's page survives reload, Back and a shared URL, and Back undoes a search or closes a sheet", async () => {
  const { tenant, endpoint, open } = await setUp();
  await seedHistory(product, endpoint, { count: 3, type: "page.three" });
  await seedHistory(product, endpoint, { count: 50, type: "page.two" });
  await tenant.publishMany(50, (n) => ({ type: "page.one", tags: [`INV_${n}`] }));
  const page = await open("/portal/events");
  const expectFirstRow = (text, on = page) => expectPage(rowsOf(on).first()).toContainText(text);

  await button(page, "Next page").click();
  await expectFirstRow("page.two");
  await expectPage(rowsOf(page).first()).toBeInViewport({ ratio: 0.9 });
  await button(page, "Next page").click();
  await expectFirstRow("page.three");
  await expectPage(page).toHaveURL(/page=\w+\.[\w-]+\.[\w-]+/);
  await page.reload();
  await expectFirstRow("page.three");
  const shared = await open(`/portal/events${new URL(page.url()).search}`);
  await button(shared, "Previous page").click();
  await expectFirstRow("page.two", shared);
  await page.goBack();
  await expectFirstRow("page.two");

  const search = page.getByRole("searchbox");
  await search.pressSequentially("inv_17", { delay: 80 });
  await expectPage(rowsOf(page)).toHaveText([/INV_17/]);
  await expectPage(page).toHaveURL(/events\?q=inv_17$/);
  await page.goBack();
  await expectPage(search).toHaveValue("");
  await expectFirstRow("page.two");

  await rowsOf(page).first().getByRole("button").click();
  await expectPage(page).toHaveURL(/open=/);
  const opened = page.url();
  await button(page, "Next").click();
  await expectPage(page).not.toHaveURL(opened);
  await page.goBack();
  await expectPage(page.getByRole("dialog")).toBeHidden();
  await expectFirstRow("page.two");
});

test("Until includes the rows that show that second, and Back undoes the filter", async () => {
  const { tenant, open } = await setUp();
  const { id } = await tenant.publish();
  const second = (await product.admin.events.get({ id })).created_at.slice(0, 19);
  const page = await open("/portal/events", { timezoneId: "UTC" });

  await button(page, "Time").click();
  // The input's value has no seconds when they are zero.
  for (const label of ["From", "Until"]) await page.getByLabel(label).fill(second.replace(/:00$/, ""));
  await button(page, "Apply").click();
  const shown = second.slice(11);
  await expectPage(page.getByRole("group", { name: "Filters" })).toContainText(
    new RegExp(`${shown} – .*${shown}`),
  );
  await expectPage(page).toHaveURL(/until=/);
  await expectPage(rowsOf(page)).toHaveText([new RegExp(shown)]);
  await page.goBack();
  await expectPage(page).toHaveURL(/\/portal\/events$/);
  await expectPage(button(page, "Time")).toBeVisible();
});

test("a double click replays one dead letter, and a dismissed one leaves the list but can be replayed", async () => {
  const { tenant, receiver, endpoint, open } = await setUp();
  for (const type of ["third", "second", "first"]) await seedHistory(product, endpoint, { count: 1, type });
  const page = await open("/portal/dead-letters");

  await button(page, "Replay this first").hover();
  await page.mouse.down();
  await page.mouse.up();
  await expectPage(rowsOf(page).first()).toContainText("Removed");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.mouse.move(0, 0);
  await expectPage(rowsOf(page)).toHaveText([/second/, /third/]);

  await button(page, "second").click();
  await button(page, "Dismiss dead letter").click();
  await expectPage(page.getByRole("dialog")).toContainText("Dismissed");
  await expectAccessible(page);
  await button(page, "Close").click();
  await page.mouse.move(0, 0);
  await expectPage(rowsOf(page)).toHaveText([/third/]);
  await expectPage(page.getByRole("group", { name: "Causes" })).toContainText("HTTP 5001");

  await button(page, "Replay all…").click();
  await page.getByLabel("From").fill("2030-01-02T00:00");
  await page.getByLabel("Until").fill("2030-01-01T00:00");
  await expectPage(page.getByRole("dialog").getByRole("alert")).toHaveText(
    "The end time must not be before the start time.",
  );
  await button(page, "Cancel").click();

  await page.getByRole("link", { name: "Deliveries" }).click();
  await rowsOf(page).filter({ hasText: "Dismissed" }).getByRole("button").click();
  await button(page, "Replay").click();
  await receiver.received(2);
  await tenant.settled();
  expect(receiver.requests.map(({ json }) => json.type)).toEqual(["first", "second"]);
});

test("a scheduled delivery is sent early only after a confirmation", async () => {
  const { tenant, receiver, endpoint, open } = await setUp();
  await product.admin.endpoints.pause({ id: endpoint.id });
  await tenant.publish({ deliver_at: new Date(Date.now() + 3_600_000).toISOString() });
  const [{ id }] = await tenant.deliveries();
  const page = await open(`/portal/deliveries?open=${id}`);

  await button(page, "Send now").click();
  const question = page.getByRole("dialog", { name: "Send this delivery now?" });
  await expectPage(question).toContainText("is scheduled for");
  await product.admin.endpoints.resume({ id: endpoint.id });
  expect(await product.admin.deliveries.get({ id })).toMatchObject({ waiting_for: "schedule" });
  await button(question, "Send now").click();
  await receiver.received(1);
});

test("a past event shows the URL that it went to, and says that its reasons are today's", async () => {
  const { tenant, receiver, endpoint, open } = await setUp();
  const urlOf = (path) => new URL(path, receiver.url).href;
  await product.admin.endpoints.update({ id: endpoint.id, url: urlOf("/before") });
  await tenant.endpoint({ url: urlOf("/other") }, { event_types: ["other"] });
  const { id } = await tenant.publish();
  await tenant.settled();
  await product.admin.endpoints.update({ id: endpoint.id, url: urlOf("/after") });
  const page = await open(`/portal/events?open=${id}`);
  const sheet = page.getByRole("dialog");

  await expectPage(sheet).toContainText("based on today’s subscriptions");
  await sheet.getByRole("link", { name: /\/before/ }).click();
  await expectPage(sheet).toContainText(`Sent to${urlOf("/before")}`);
  await expectPage(rowsOf(page)).toHaveText([/\/before/]);
});

test("the audit log's filters offer values that are not on the page", async () => {
  const { tenant, endpoint, open } = await setUp();
  await product.admin.endpoints.pause({ id: endpoint.id });
  for (let n = 0; n < 50; n++) await product.admin.tenants.createPortalLink({ id: tenant.id });
  const page = await open("/portal/settings?tab=audit");
  await expectPage(rowsOf(page)).toHaveCount(50);
  await expectPage(page.getByText("Endpoint paused")).toBeHidden();

  await button(page, "Action").click();
  await page.getByRole("option", { name: "Endpoint paused" }).click();
  await expectPage(rowsOf(page)).toHaveText([/Endpoint paused/]);
  await button(page, "Clear all").click();
  await button(page, "Target").click();
  await page.keyboard.type("127.0");
  await page.getByRole("option", { name: /^http/ }).click();
  await expectPage(rowsOf(page)).toHaveText([/Endpoint paused/, /Endpoint created/]);
});
