import { expect, test } from "vitest";
import { laneOf } from "@/tests/pipeline/support";
import { ago, DAY, MINUTE, rebuild, rollupsAggregated, writeHistory } from "@/tests/stats/support";
import { useProduct } from "@/tests/support";
import { ONE_ATTEMPT } from "@/tests/support/history";
import { expectAccessible, expectPage, openPortal, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

const link = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).first();
const legend = (page, text) => page.getByRole("listitem").filter({ hasText: new RegExp(`^${text}$`) });

test("the histogram counts the rows of the list under it", async () => {
  const lane = await laneOf(product);
  const history = Array.from({ length: 109 }, (_, n) => ({ agoMs: 3 * DAY + (n - 54) * 30_000 }));
  await writeHistory(product, lane, [...history, { agoMs: MINUTE }]);
  await rollupsAggregated(product);
  await rebuild(product);
  const period = new URLSearchParams({ since: ago(3 * DAY + 280_000), until: ago(3 * DAY - 280_000) });
  const listed = await lane.tenant.deliveries(Object.fromEntries(period));
  expect(listed.length).toBeLessThan(21);

  const page = await openPortal(product, lane.tenant, {
    page: await newPage(),
    path: `/portal/deliveries?${period}`,
  });
  const histogram = page.getByRole("region", { name: "Deliveries over time" });
  await expectPage(page.locator("tbody tr:has([data-opens-row])")).toHaveCount(listed.length);
  await expectPage(legend(histogram, `Delivered ${listed.length}`)).toBeVisible();
  await expectAccessible(page);

  await link(page, "Deliveries").click();
  await expectPage(histogram).toContainText("The list also has older deliveries");
  await expectPage(legend(histogram, "Delivered \\d+")).toHaveCount(0);
});

test("nothing is outstanding on any page after all dead letters are replayed", async () => {
  const lane = await laneOf(product, () => 500, ONE_ATTEMPT);
  const { tenant } = lane;
  await tenant.publishMany(30);
  await tenant.settled();
  const page = await openPortal(product, tenant, { page: await newPage() });
  await expectPage(page.getByRole("region", { name: "Needs attention" })).toContainText("30 dead letters");
  await page.getByRole("button", { name: "Dead-lettered 30", exact: true }).click();
  await expectPage(page).toHaveURL(/dead-letters/);

  lane.receiver.answer = () => 200;
  await product.admin.replays.create({ tenant: tenant.id, since: ago(DAY) });
  await page.goBack();
  await expectPage(page.getByText("Nothing needs attention")).toBeVisible();
  await expectPage(legend(page, "Dead-lettered 0")).toBeVisible();
  await expectPage(legend(page, "Failed, now resolved 30")).toBeVisible();
  await expectAccessible(page);
  await link(page, "Endpoints").click();
  await page.getByRole("row", { name: /Healthy/ }).click();
  await expectPage(page.locator("main h1")).toContainText("Healthy");
});

test("an open circuit breaker shows as failing on every page, after many successes", async () => {
  const lane = await laneOf(product, () => 200, { circuit_breaker: { failures: 2, cooldown_ms: 300_000 } });
  const { tenant } = lane;
  await tenant.publishMany(200);
  await tenant.settled();
  const page = await openPortal(product, tenant, { page: await newPage() });
  await expectPage(page.getByText("Nothing needs attention")).toBeVisible();

  lane.receiver.answer = () => 500;
  await tenant.publishMany(3);
  await expectPage(page.getByRole("region", { name: "Needs attention" })).toContainText(
    /Failing.*circuit breaker is open/,
  );
  await link(page, "Endpoints").click();
  await page.getByRole("row", { name: /Failing/ }).click();
  await expectPage(page.locator("main h1")).toContainText("Failing");
  await expectPage(page.locator("main h1")).not.toContainText("Active");

  const admin = await newPage();
  await signIn(product, { page: admin });
  await admin.getByRole("row", { name: new RegExp(`${tenant.id}.*Failing`) }).click();
  await expectPage(admin.locator("main h1")).toContainText("Failing");
  await expectPage(admin.locator("main h1")).not.toContainText("Active");

  await expectPage(page.getByText("Deliveries are failing")).toBeVisible();
  for (const { id } of await tenant.deliveries({ status: "pending" }))
    await product.admin.deliveries.cancel({ id });
  await page.reload();
  await expectPage(page.locator("main h1")).toContainText("Healthy");
  await expectPage(page.getByText("Deliveries are failing")).toBeHidden();
});

test.each([
  ["fails", (route) => route.abort()],
  ["hangs", () => {}],
])("the System page does not say that all is well while its refresh %s", async (_, respond) => {
  const page = await newPage({ expectedErrors: /ERR_FAILED/ });
  await page.clock.install();
  await signIn(product, { page, path: "/admin/system" });
  const [allIsWell, workers] = [
    page.getByText("Workers are running normally"),
    page.getByRole("table", { name: "Workers" }),
  ];
  await expectPage(allIsWell).toBeVisible();

  await page.route("**/v1/system-health", respond);
  await page.clock.fastForward(15_000);
  await expectPage(workers).toContainText("Unknown");
  await expectPage(page.getByText("This page is out of date")).toBeVisible();
  await expectPage(allIsWell).toBeHidden();
  await expectPage(page.getByText(/Meets the .* target/)).toBeHidden();
  await expectAccessible(page);
});
