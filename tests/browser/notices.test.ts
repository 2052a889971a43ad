import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { laneOf } from "@/tests/pipeline/support";
import { useProduct } from "@/tests/support";
import { keepWithinOneMonth } from "@/tests/support/calendar";
import { expectAccessible, expectPage, openPortal, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);
keepWithinOneMonth();

test("a notice leads to its endpoint, and the SLA report downloads as CSV", async () => {
  const { id, tenant } = await laneOf(product, () => 410);
  await tenant.publish();
  await tenant.settled();

  const portal = await openPortal(product, tenant, { page: await newPage(), path: "/portal/notices" });
  const notice = portal.getByRole("link", { name: /Endpoint disabled.*410 Gone/ });
  await expectPage(notice).toBeVisible();
  await expectAccessible(portal, "main");
  await notice.click();
  await expectPage(portal).toHaveURL(`/portal/endpoints/${id}`);

  const admin = await newPage();
  await signIn(product, { page: admin, path: "/admin/sla" });
  await expectPage(admin.getByRole("cell", { name: "100%" })).toBeVisible();
  await expectAccessible(admin, "main");
  const [download] = await Promise.all([
    admin.waitForEvent("download"),
    admin.getByRole("button", { name: "Download CSV" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toMatch(
    new RegExp(`\r\n"${tenant.id}","Test","[\\d-]+","1","0","0","1","0","0","1",`),
  );
});
