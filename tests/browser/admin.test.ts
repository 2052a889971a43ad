import { expect, onTestFinished, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { seedHistory } from "@/tests/support/history";
import { startPostgresProxy } from "@/tests/support/postgres-proxy";
import { expectAccessible, expectPage, PHONE, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

const button = (page, name) => page.getByRole("button", { name, exact: true });

test("a page says that it is out of date while Postgres is frozen or Hookhaul is stopped", async () => {
  const proxy = await startPostgresProxy(product.hookhaul.databaseUrl);
  const web = await product.hookhaul.startWeb({ DATABASE_URL: proxy.url });
  onTestFinished(() => web.signal("SIGKILL"));
  const page = await newPage({ expectedErrors: /Failed to load resource/ });
  await signIn(product, { page, path: `${web.url}/admin/system` });
  const alert = page.getByRole("alert").filter({ hasText: "This page is out of date" });
  await expectPage(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expectPage(alert).toBeHidden();

  const frozen = proxy.hold(/./);
  await expectPage(alert).toContainText(/Last updated \d+ s ago/);
  await expectPage(alert).toBeInViewport();
  await expectAccessible(page);
  frozen.release();
  await expectPage(alert).toBeHidden();

  web.signal("SIGKILL");
  await expectPage(alert).toContainText("The server did not respond");
});

test("a sheet that covers the page also says that it is out of date", async () => {
  const { id } = await (await product.newTenant()).publish();
  const page = await newPage({ ...PHONE, expectedErrors: /Failed to load resource/ });
  await signIn(product, { page, path: `/admin/search?q=${id}` });
  await page.getByRole("button", { name: /order\.created/ }).click();
  await expectPage(page.getByRole("dialog")).toContainText("order.created");
  await page.route("**/v1/**", (route) => route.abort());
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await expectPage(page.getByRole("dialog").getByText("This page is out of date")).toBeInViewport();
});

test("search opens an internal event and a user", async () => {
  const tenant = await product.newTenant();
  await product.admin.eventTypes.put({ name: "ledger.closed", internal: true });
  const { id } = await tenant.publish({ type: "ledger.closed", data: { total: 4711 } });
  await product.admin.users.invite({ tenant: tenant.id, email: "ada@people.test", role: "owner" });
  const page = await newPage();
  await signIn(product, { page, path: `/admin/search?q=${id}` });

  await page.getByRole("button", { name: /ledger\.closed/ }).click();
  await expectPage(page.getByRole("dialog")).toContainText("4711");
  await button(page, "Close").click();
  await page.getByRole("searchbox").fill("ADA@people");
  await page.getByRole("button", { name: /ada@people\.test/ }).click();
  await expectPage(page.getByRole("heading", { name: "Access" })).toBeVisible();
  await expectPage(page.getByRole("table")).toContainText("ada@people.test");
});

test("a tenant is renamed, and deleted once its ID is entered", async () => {
  const tenant = await product.newTenant({ name: "Initech" });
  await seedHistory(product, await tenant.endpoint(await startReceiver()), { count: 3 });
  await product.admin.apiKeys.create({ name: "Backend", tenant: tenant.id, scopes: ["read"] });
  // A periodic refresh can still land between the deletion and the next page.
  const page = await newPage({ expectedErrors: /404/ });
  await signIn(product, { page, path: `/admin/tenants/${tenant.id}` });
  const dialog = page.getByRole("dialog");
  const choose = async (name) => {
    await button(page, "More actions").click();
    await page.getByRole("menuitem", { name }).click();
  };

  await choose("Rename");
  await dialog.getByLabel("Name").fill("Initrode");
  await button(dialog, "Rename tenant").click();
  await expectPage(page.getByRole("heading", { level: 1 })).toContainText("Initrode");

  await choose("Delete");
  await expectPage(dialog).toContainText(/1 endpoint.*1 API key.*3 dead letters/);
  await button(dialog, "Delete tenant").click();
  await expectPage(dialog.getByRole("alert")).toHaveText(`Enter ${tenant.id} to delete this tenant.`);
  await expectAccessible(page);
  await dialog.getByLabel("Tenant ID").fill(tenant.id);
  await button(dialog, "Delete tenant").click();
  await expectPage(page).toHaveURL(/\/admin$/);
  await expect(product.admin.tenants.get({ id: tenant.id })).rejects.toMatchObject({ status: 404 });
  await expectPage(page.getByRole("table")).not.toContainText("Initrode");
});
