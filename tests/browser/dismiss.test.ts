import { expect, test } from "vitest";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { seedHistory } from "@/tests/support/history";
import { expectAccessible, expectPage, openPortal, useBrowser } from "./support";

const product = useSharedProduct();
const newPage = useBrowser(product);

const button = (within, name) => within.getByRole("button", { name, exact: true });

test("the checked dead letters are dismissed, and then those of a cause", async () => {
  const tenant = await product.newTenant();
  const endpoint = await tenant.endpoint(await startReceiver());
  await seedHistory(product, endpoint, { count: 3, type: "slow", cause: "timeout" });
  await seedHistory(product, endpoint, { count: 4, type: "broken" });
  const page = await openPortal(product, tenant, { page: await newPage(), path: "/portal/dead-letters" });
  const [rows, dialog] = [page.locator("tbody tr:has(button)"), page.getByRole("dialog")];

  await page.getByRole("checkbox", { name: "Select this slow" }).first().check();
  await button(page, "Dismiss selected").click();
  await expectPage(dialog).toContainText("1 dead letter will be dismissed.");
  await expectAccessible(page);
  await button(dialog, "Dismiss").dblclick();
  await expectPage(rows).toHaveCount(6);
  await expectPage(button(page, "Dismiss selected")).toBeHidden();

  await page
    .getByRole("group", { name: "Causes" })
    .getByRole("button", { name: /HTTP 500/ })
    .click();
  await button(page, "Dismiss matching…").click();
  await expectPage(dialog).toContainText(/4 dead letters with the cause .HTTP 500/);
  await button(dialog, "Dismiss").click();
  await expectPage(page.getByText("Dismissed 4 dead letters.")).toBeVisible();
  const outstanding = await tenant.deliveries({ status: "dead_lettered", replayed: false });
  expect(outstanding.map(({ cause }) => cause)).toEqual(["timeout", "timeout"]);
});
