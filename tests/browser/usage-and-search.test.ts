import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { PAYLOAD_SEARCH } from "@/lib/contract/schemas/event";
import { usageMonths } from "@/lib/contract/schemas/usage";
import { gate, startReceiver, useProduct } from "@/tests/support";
import { keepWithinOneMonth } from "@/tests/support/calendar";
import { seedHistory } from "@/tests/support/history";
import { expectAccessible, expectPage, openPortal, signIn, useBrowser } from "./support";

const product = useProduct({ workers: 0 });
const newPage = useBrowser(product);
keepWithinOneMonth();

test("a payload search shows its progress, stops, and continues after a network failure", async () => {
  const tenant = await product.newTenant();
  const endpoint = await tenant.endpoint(await startReceiver());
  await tenant.publish({ type: "order.old", data: { order: "ORD-1042" } });
  await seedHistory(product, endpoint, { count: 2 * PAYLOAD_SEARCH.events, status: "delivered" });
  await tenant.publish({ type: "order.new", data: { order: "ORD-1042" } });
  const page = await newPage({ expectedErrors: /ERR_FAILED/ });
  await openPortal(product, tenant, { page, path: "/portal/events" });
  const [laterPages, slow] = [/\/v1\/events\?.*cursor=\w/, gate()];
  await page.route(laterPages, (route) => slow.opened.then(() => route.continue()), { times: 1 });

  await page.getByRole("button", { name: "Payload contains" }).click();
  await page.getByLabel("Text to find").fill("ord-1042");
  await page.keyboard.press("Enter");
  const status = page.getByRole("status").filter({ hasText: "Search" });
  const types = page.getByRole("table", { name: "Events" }).getByRole("button");
  await expectPage(status).toContainText("Searching. 1 match in 5,000 events, back to");
  await expectPage(types).toHaveText(["order.new"]);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Stop" }).click();
  slow.open();
  await expectPage(status).toContainText("Search stopped. 1 match in 10,000 events");

  await page.route(laterPages, (route) => route.abort());
  await page.getByRole("button", { name: "Continue" }).click();
  await expectPage(page.locator("p[role=alert]", { hasText: "did not respond" })).toBeVisible();
  await page.unroute(laterPages);
  await page.getByRole("button", { name: "Continue" }).click();
  await expectPage(status).toHaveText("Search complete. 2 matches in 10,002 events.");
  await page.reload();
  await expectPage(types).toHaveText(["order.new", "order.old"]);
  await page.getByRole("button", { name: "Clear payload contains" }).click();
  await expectPage(types).toHaveCount(50);
});

test("an admin downloads a month's usage, and reads a change in the audit log", async () => {
  const tenant = await product.newTenant();
  await product.admin.tenants.update({ id: tenant.id, name: "=1+1" });
  await tenant.publishMany(3, () => ({ data: 10 }));
  const [month, lastMonth] = usageMonths(Date.now());
  const page = await newPage();
  await signIn(product, { page, path: `/admin/usage?tenant=${tenant.id}` });
  const cells = page.getByRole("table", { name: "Usage" }).getByRole("cell");
  await expectPage(cells).toHaveText([`=1+1${tenant.id}`, "3", "0", "0", "6 B"]);
  await expectAccessible(page);

  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download CSV" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe(`usage-${month}.csv`);
  expect((await readFile(await download.path(), "utf8")).split("\r\n")).toEqual([
    "\uFEFFtenant,name,deleted,month,events,deliveries,attempts,payload_bytes",
    `"${tenant.id}","'=1+1","false","${month}","3","0","0","6"`,
    "",
  ]);
  await page.getByLabel("Month").selectOption(lastMonth);
  await expectPage(cells.nth(1)).toHaveText("0");

  await page.goto("/admin/access?tab=audit&action=tenant.updated");
  await page.getByRole("button", { name: "Tenant updated", exact: true }).click();
  const changes = page.getByRole("table", { name: "Changes" });
  await expectPage(changes.locator("tbody").locator("th, td")).toHaveText(["name", "Test", "=1+1"]);
  await expectAccessible(page);
});
