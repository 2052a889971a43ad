import { expect, test } from "vitest";
import { useProduct } from "@/tests/support";
import { expectAccessible, expectPage, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

test("an admin pins a tenant, sets its pool's fallback and starts a canary", async () => {
  const [{ id }, page] = await Promise.all([product.newTenant(), newPage()]);
  await signIn(product, { page, path: `/admin/tenants/${id}` });
  await page.getByLabel("Tier", { exact: true }).fill("gold");
  await page.getByLabel("Pool", { exact: true }).fill("eu");
  await page.getByRole("button", { name: "Save tier and pool" }).click();
  await expect.poll(() => product.admin.tenants.get({ id })).toMatchObject({ tier: "gold", pool: "eu" });

  await page.getByRole("link", { name: "Pools" }).click();
  await expectPage(page.getByText("The pool eu has no worker")).toBeVisible();
  await page.getByRole("button", { name: "eu", exact: true }).click();
  await page.getByLabel("Fallback", { exact: true }).selectOption("default");
  await page.getByRole("button", { name: "Save fallback" }).click();
  await expectPage(page.getByRole("row", { name: /^eu/ })).toContainText("Served by default");

  await page.getByRole("button", { name: "Start a canary" }).click();
  await page.getByLabel("Tiers").fill("free, trial");
  await page.getByRole("button", { name: "Save canary" }).click();
  await expectPage(page.getByRole("table", { name: "Canary comparison" })).toContainText("Other tenants");
  expect((await product.admin.canary.get()).data).toMatchObject({
    tiers: ["free", "trial"],
    status: "no_workers",
  });
  await expectAccessible(page);

  await page.getByRole("button", { name: "End canary" }).click();
  const confirm = page.getByRole("dialog").getByRole("button", { name: "End canary" });
  await expectPage(confirm).toBeVisible();
  expect((await product.admin.canary.get()).data).not.toBeNull();
  await confirm.click();
  await expectPage(page.getByText("No canary")).toBeVisible();
});
