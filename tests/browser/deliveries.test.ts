import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useProduct } from "@/tests/support";
import { ONE_ATTEMPT, seedHistory } from "@/tests/support/history";
import { otherSite } from "./other-site";
import { expectAccessible, expectPage, openPortal, PHONE, useBrowser } from "./support";

const site = await otherSite((_request, response) => {
  response.writeHead(200, { "content-type": "text/html" }).end('<iframe width="1300" height="800"></iframe>');
});
const product = useProduct({ env: { HOOKHAUL_EMBED_ORIGINS: site } });
const newPage = useBrowser(product, ["--test-third-party-cookie-phaseout"]);

const MARKUP = '<img src="x" onerror="alert(1)"><b>bold</b>';
const DIGITS = "9007199254740993123";
const PAYLOAD = `{"id": ${DIGITS},\n"price":1.50,"note":${JSON.stringify(MARKUP)}}`;

async function setUp(answer, fields) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  const endpoint = await tenant.endpoint(receiver, { config: ONE_ATTEMPT, ...fields });
  const open = async (path, options) => {
    const page = await newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    return openPortal(product, tenant, { page, path });
  };
  return { tenant, receiver, endpoint, open };
}

const button = (within, name) => within.getByRole("button", { name, exact: true });
const rowsOf = (page) => page.locator("tbody tr:has(button)");
const clipboardOf = (page) => page.evaluate(() => navigator.clipboard.readText());

test("a failure is found, diagnosed and replayed, and its markup stays text", async () => {
  const { tenant, receiver, open } = await setUp(
    ({ json }) => (json.type === "invoice.paid" ? { status: 401, body: MARKUP } : 200),
    { description: MARKUP },
  );
  await tenant.publish();
  const event = await tenant.publish({ type: "invoice.paid", data: new RawJson(PAYLOAD) });
  await tenant.settled();
  const page = await open("/portal/deliveries");
  await expectPage(rowsOf(page)).toHaveCount(2);
  await expectPage(page).not.toHaveURL(/token/);
  await expectAccessible(page);

  await button(page, "Status").click();
  await page.keyboard.type("dead");
  await page.keyboard.press("Enter");
  await expectPage(page).toHaveURL(/status=dead_lettered/);
  await expectPage(rowsOf(page)).toHaveText([/invoice\.paid.*HTTP 401/]);
  await rowsOf(page).click();
  await expectPage(page).toHaveURL(/open=dlv_/);
  await page.reload();

  const sheet = page.getByRole("dialog", { name: /invoice\.paid/ });
  await expectPage(sheet).toContainText("The receiver responded with 401 Unauthorized");
  await expectPage(sheet).toContainText("Check the signing secret");
  await expectPage(sheet.getByRole("figure", { name: "Response body" })).toContainText(MARKUP);
  await expectPage(sheet.getByText(MARKUP, { exact: true })).toHaveCount(2);
  await sheet.getByRole("tab", { name: "Request" }).click();
  await expectPage(sheet.getByRole("figure", { name: "Request body" })).toContainText(DIGITS);
  await expectPage(page.locator("img[src=x], b")).toHaveCount(0);
  await expectAccessible(page);
  await button(sheet, "Copy as curl").click();
  await expect
    .poll(() => clipboardOf(page))
    .toContain(receiver.requests.find(({ id }) => id === event.id).headers["webhook-signature"]);

  receiver.answer = () => 200;
  await button(sheet, "Replay").click();
  await expectPage(sheet.getByRole("status")).toContainText(/Replayed.*Delivered/);
  expect(receiver.accepted.at(-1)).toMatchObject({ id: event.id, rawData: PAYLOAD });
  await button(sheet, "View replay").click();
  await expectPage(sheet).toContainText("The event was delivered");
});

test("rows do not move while a sheet is open, and the keyboard can navigate and cancel deliveries", async () => {
  const { tenant, open } = await setUp(() => 503, { config: { retry_policy: { schedule_ms: [3_600_000] } } });
  const events = await tenant.publishMany(2, (n) => ({ type: `step.${n}`, ordering_key: "order" }));
  const page = await open("/portal/deliveries");
  await button(page, "step.1").press("Enter");
  const sheet = page.getByRole("dialog", { name: /^step/ });
  await expectPage(sheet).toContainText("an earlier event has not been delivered");

  await tenant.publish({ type: "step.late", ordering_key: "order" });
  await expectPage(page.getByText("Show newer")).toBeAttached();
  await expectPage(rowsOf(page)).toHaveText([/step\.1/, /step\.0/]);
  await page.keyboard.press("ArrowDown");
  await expectPage(sheet).toContainText(/Next attempt no earlier than .*\(in (\d\d min|1 h)\)/);
  await button(sheet, "Cancel delivery").press("Enter");
  await button(page, "Stop delivery").press("Enter");
  await expectPage(sheet).toContainText("A user cancelled this delivery");
  expect(await tenant.deliveries({ status: "cancelled" })).toMatchObject([{ event_id: events[0].id }]);

  await expectPage(page.getByText("Cancel this delivery?")).toBeHidden();
  await page.keyboard.press("Escape");
  await expectPage(rowsOf(page)).toHaveText([/step\.late/, /step\.1/, /step\.0.*Cancelled/]);
  await expectPage(button(page, "step.1")).toBeFocused();
});

test("a disabled endpoint is resumed only once the replay of its dead letters is confirmed", async () => {
  const { tenant, receiver, open } = await setUp(() => 410);
  await tenant.publish({ type: "first" });
  await tenant.settled();
  await tenant.publish({ type: "second" });
  await tenant.settled();
  receiver.answer = () => 200;
  const page = await open("/portal/dead-letters");
  await expectPage(rowsOf(page)).toHaveText([/second.*Endpoint disabled/, /first.*HTTP 410/]);

  await button(page, "first").click();
  await button(page, "Resume and replay…").click();
  await expectPage(page.getByText("2 deliveries will be sent")).toBeVisible();
  expect((await product.admin.endpoints.list({ tenant: tenant.id })).data).toMatchObject([
    { status: "disabled" },
  ]);
  await button(page, "Resume and replay 2").click();
  await button(page, "Done").click();
  await expectPage(page.getByRole("dialog").getByRole("status")).toContainText("Delivered");
  await button(page, "Close").click();
  await expectPage(page.getByText("No dead letters")).toBeVisible();
  await expect.poll(() => receiver.accepted.map(({ json }) => json.type).sort()).toEqual(["first", "second"]);
});

test("dead letters are replayed by selection, by cause and by time, each with a count first", async () => {
  const { receiver, endpoint, open } = await setUp();
  await seedHistory(product, endpoint, { count: 4, cause: "timeout" });
  await seedHistory(product, endpoint, { count: 3, cause: "certificate_expired" });
  await seedHistory(product, endpoint, { count: 70 });
  const page = await open("/portal/dead-letters", { timezoneId: "Asia/Kolkata" });
  const causes = page.getByRole("group", { name: "Causes" }).getByRole("button");
  const dialog = page.getByRole("dialog");
  let sent = 0;
  const replay = async (count) => {
    await expectPage(dialog).toContainText(`${count} deliveries will be sent`);
    expect(receiver.requests).toHaveLength(sent);
    await button(dialog, `Replay ${count}`).click();
    await expectPage(dialog.getByRole("progressbar")).toHaveAttribute("aria-valuenow", String(count));
    await button(dialog, "Done").click();
    await receiver.received((sent += count));
  };
  await expectPage(causes).toHaveText([/HTTP 50070/, /Response timeout4/, /Certificate expired3/]);

  await causes.first().click();
  // Until then, the page to select is that of the filter before.
  await expectPage(causes.first()).toHaveAttribute("aria-pressed", "true");
  await expectPage(page.getByRole("table", { name: "Dead letters" })).toHaveAttribute("aria-busy", "false");
  await page.getByLabel("Select this page").check();
  await button(page, "Next page").click();
  await expectPage(rowsOf(page)).toHaveCount(20);
  await page.getByLabel("Select this page").check();
  await expectAccessible(page);
  await button(page, "Replay selected").click();
  await replay(70);
  await expectPage(causes).toHaveCount(2);

  await causes.filter({ hasText: "Certificate expired" }).click();
  await button(page, "Replay matching…").click();
  await replay(3);
  await button(page, "Clear filters").click();

  await button(page, "Replay all…").click();
  const inKolkata = (offsetMs) =>
    new Date(Date.now() + 5.5 * 3_600_000 + offsetMs).toISOString().slice(0, 16);
  await dialog.getByLabel("Until").fill(inKolkata(-3_600_000));
  await expectPage(dialog).toContainText("There is nothing to replay");
  await dialog.getByLabel("Until").fill(inKolkata(3_600_000));
  await dialog.getByLabel("From").press("1");
  await button(dialog, "Replay 4").click();
  await expectPage(dialog.getByLabel("From")).toHaveAccessibleDescription(/incomplete/);
  await dialog.getByLabel("From").fill(inKolkata(-3_600_000));
  await expectAccessible(page);
  await replay(4);
  await expectPage(page.getByText("No dead letters")).toBeVisible();
  expect(new Set(receiver.requests.map(({ id }) => id)).size).toBe(77);
});

test("in another site's iframe, a viewer exports every dead letter, with its digits and without a formula", async () => {
  const { tenant, endpoint } = await setUp(() => ({ status: 500, body: '=HYPERLINK("x")' }));
  await seedHistory(product, endpoint, { count: 300 });
  await tenant.publish({ data: new RawJson(PAYLOAD) });
  await expect.poll(() => tenant.deliveries({ status: "dead_lettered" })).toHaveLength(301);
  const { url } = await product.admin.tenants.createPortalLink({ id: tenant.id, role: "viewer" });
  const page = await newPage();
  await page.goto(site);
  await page.locator("iframe").evaluate((iframe, src) => (iframe.src = src), url);
  const frame = page.frameLocator("iframe");
  await frame.getByRole("navigation").getByRole("link", { name: "Dead letters" }).click();
  await expectPage(rowsOf(frame)).toHaveCount(50);
  await expectPage(frame.getByRole("button", { name: /Replay/ })).toHaveCount(0);
  const exported = async (format) => {
    await button(frame, "Export").click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      frame.getByRole("menuitem", { name: format }).click(),
    ]);
    return readFile(await download.path(), "utf8");
  };

  const csv = (await exported("CSV")).split("\r\n");
  expect(csv).toHaveLength(303);
  expect(csv[0]).toMatch(/^\uFEFFid,created_at,.*,response_body,payload$/);
  expect(csv[1]).toContain(`,"'=HYPERLINK(""x"")","${PAYLOAD.replaceAll('"', '""')}"`);
  const lines = (await exported("JSON Lines")).trimEnd().split("\n");
  expect(new Set(lines.map((line) => JSON.parse(line).id)).size).toBe(301);
  expect(lines[0]).toContain(`"payload":${PAYLOAD.replace("\n", " ")}}`);
});

test("on a phone, an event is found by its tag, keeps its digits, and says where it went", async () => {
  const { tenant, receiver, open } = await setUp();
  await tenant.endpoint(receiver, { event_types: ["refund.*"] });
  const metadata = new RawJson(`{"trace":${DIGITS}}`);
  const event = await tenant.publish({
    type: "invoice.paid",
    tags: ["inv_204"],
    data: new RawJson(PAYLOAD),
    metadata,
  });
  await tenant.publish();
  const page = await open("/portal/events", PHONE);
  await page.getByRole("searchbox").fill("nothing");
  await expectPage(page.getByText("No results")).toBeVisible();
  await page.getByRole("searchbox").fill(" inv_204 ");
  await expectPage(rowsOf(page)).toHaveText([/invoice\.paid/]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
    PHONE.viewport.width,
  );

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill(event.id);
  await page.keyboard.press("Enter");
  const sheet = page.getByRole("dialog", { name: "invoice.paid" });
  await expectPage(sheet.getByRole("figure", { name: "Payload" })).toContainText(
    `"id": ${DIGITS}, "price": 1.50,`,
  );
  await expectPage(sheet.getByRole("figure", { name: "Metadata" })).toContainText(DIGITS);
  await expectPage(page.locator("img[src=x], b")).toHaveCount(0);
  await button(sheet, "Copy payload").click();
  await expect.poll(() => clipboardOf(page)).toBe(PAYLOAD);
  await expectPage(sheet.getByRole("listitem")).toHaveText([
    /Delivered/,
    /does not subscribe to this event type/,
  ]);
  await expectAccessible(page);
});

test("an invalid filter in the URL shows the API error, and an invalid link shows an error page", async () => {
  const { open } = await setUp();
  const page = await open("/portal/deliveries?since=yesterday&endpoint_id=7", {
    expectedErrors: /status of 4\d\d/,
  });
  await expectPage(page.locator("main").getByRole("alert").last()).toContainText("starts with ep_");
  await button(page, "Clear all").click();
  await expectPage(page.getByText("No deliveries yet")).toBeVisible();
  await expectPage(page).toHaveURL(/deliveries$/);
  await expectPage(button(page, "Status")).toBeFocused();

  await page.goto("/portal/deliveries#token=wrong");
  await expectPage(page.getByText("This link is no longer valid")).toBeVisible();
});
