import { expect, test } from "vitest";
import { laneOf } from "@/tests/pipeline/support";
import { startReceiver, useProduct } from "@/tests/support";
import { ONE_ATTEMPT } from "@/tests/support/history";
import { expectAccessible, expectPage, openPortal, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

const rowsOf = (page, name) => page.getByRole("table", { name }).locator("tbody tr:has([data-opens-row])");
const tile = (page, name) => page.locator("dl > div", { has: page.getByText(name, { exact: true }) });

test("the Overview shows the setup steps, then shows failures and links to those deliveries", async () => {
  const tenant = await product.newTenant();
  const page = await openPortal(product, tenant, { page: await newPage() });
  await expectPage(page.getByRole("link", { name: "Add an endpoint" })).toBeVisible();
  await expectAccessible(page);

  const receiver = await startReceiver(({ json }) => (json.data < 6 ? 503 : 200));
  await tenant.endpoint(receiver, { config: ONE_ATTEMPT });
  await tenant.publishMany(8);
  await tenant.settled();
  await page.reload();
  await expectPage(tile(page, "Success rate")).toContainText("25%6 of 8 attempts failed");
  const attention = page.getByRole("region", { name: "Needs attention" });
  await expectPage(attention).toContainText("Degraded");
  await expectPage(attention).toContainText("6 dead letters");
  await expectAccessible(page);

  await page.getByRole("button", { name: "HTTP 503 6 100%" }).click();
  await expectPage(page.getByRole("button", { name: "Failed with HTTP 503" })).toBeVisible();
  await expectPage(rowsOf(page, "Deliveries")).toHaveCount(6);
  await page.goBack();

  await page.getByRole("button", { name: "90d" }).click();
  const steps = page.getByRole("toolbar", { name: "Deliveries by status" }).getByRole("button");
  await expectPage(steps).toHaveCount(91);
  await steps.last().focus();
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  await expectPage(steps.nth(1)).toBeFocused();
  await steps.and(page.getByLabel("Delivered 2, Pending 0, Dead-lettered 6")).press("Enter");
  await expectPage(rowsOf(page, "Deliveries")).toHaveCount(8);

  const wholeDay = page.url();
  await page.getByRole("toolbar", { name: "Deliveries over time" }).getByLabel("Dead-lettered 6").click();
  await expectPage(page).not.toHaveURL(wholeDay);
  await expectPage(rowsOf(page, "Deliveries")).toHaveCount(8);
});

test("an admin finds the worst tenant, suspends it, and opens its portal with an audit log entry", async () => {
  const name = "<b>Initech</b>";
  const [failing, healthy] = [await laneOf(product, () => 500, ONE_ATTEMPT), await laneOf(product)];
  const { id } = failing.tenant;
  await product.admin.tenants.update({ id, name });
  const [event] = await failing.tenant.publishMany(30);
  await healthy.tenant.publishMany(40);
  await Promise.all([failing.tenant.settled(), healthy.tenant.settled()]);
  const page = await newPage({ expectedErrors: /status of 422/ });
  const admin = await signIn(product, { page });

  const worst = rowsOf(page, "Tenant health").first();
  await expectPage(worst).toContainText(`${name}${id}Degraded0%`);
  await expectAccessible(page);
  await worst.click();
  await expectPage(rowsOf(page, "Endpoints")).toContainText(["HTTP 500"]);
  await expectPage(tile(page, "Success rate")).toContainText("30 of 30 attempts failed");
  await expectAccessible(page);

  const limit = page.getByLabel("Concurrent bulk replays");
  await limit.fill("5000");
  await limit.press("Enter");
  await expectPage(limit).toHaveAccessibleDescription(/1,?000/);
  await expectPage(limit).toHaveValue("5000");
  await limit.fill("7");
  await limit.press("Enter");
  await page.getByRole("button", { name: "Suspend" }).click();
  await page.getByRole("button", { name: "Suspend tenant" }).click();
  await expect
    .poll(() => product.admin.tenants.get({ id }))
    .toMatchObject({ status: "suspended", limits: { running_replays: 7 } });

  await page.getByRole("button", { name: "Open portal" }).click();
  await expectPage(page.getByText("This account is suspended")).toBeVisible();
  const { data } = await product.admin.auditLog.list({ tenant: id, action: "portal_link.created" });
  expect(data).toMatchObject([{ actor: { id: admin.id } }]);

  await page.goto("/admin/search");
  await page.getByRole("searchbox").fill(event.id);
  await rowsOf(page, "Results").getByRole("button").click();
  await expectPage(page.getByRole("dialog")).toContainText(event.id);
});

test("an admin creates a tenant without overwriting one, and sees the workers", async () => {
  const taken = await product.newTenant();
  const page = await newPage();
  await signIn(product, { page });
  await page.getByRole("button", { name: "New tenant" }).first().click();
  const dialog = page.getByRole("dialog");
  const idField = dialog.getByLabel("ID", { exact: true });
  await dialog.getByLabel("Name").fill("Hooli");
  await idField.fill(taken.id);
  await idField.press("Enter");
  await expectPage(idField).toHaveAccessibleDescription(/ID already exists/);
  await idField.fill("eu:hooli@1.0");
  await idField.press("Enter");
  await expectPage(page.getByRole("heading", { name: "Hooli Idle" })).toBeVisible();
  expect((await product.admin.tenants.get({ id: taken.id })).name).toBe("Test");

  await page.getByRole("link", { name: "System" }).click();
  await expectPage(page.getByRole("table", { name: "Workers" })).toContainText(
    `:${product.hookhaul.workers[0].pid}defaultActive`,
  );
  await expectPage(page.getByRole("heading", { name: "Deliveries by status" })).toBeVisible();
  await expectAccessible(page);
});
