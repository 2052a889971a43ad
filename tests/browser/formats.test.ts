import { expect, test } from "vitest";
import { endpointOn } from "@/tests/formats/support";
import { useProduct } from "@/tests/support";
import { expectAccessible, expectPage, openPortal, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

test("a tenant transforms its requests with a live preview, and the log keeps what was sent", async () => {
  const { id, tenant, deliver, configure } = await endpointOn(product);
  await deliver({ data: { total: 7 } });
  const path = `/portal/endpoints/${id}?tab=settings`;
  const page = await openPortal(product, tenant, { page: await newPage(), path });

  await page.locator("summary", { hasText: "Legacy signatures" }).click();
  await page.getByLabel("Additional signature").selectOption("template");
  await page.getByLabel("Signature headers").fill("X-Old: {signature}");
  await page.locator("summary", { hasText: "Transformation" }).click();
  await page.getByRole("button", { name: "Slack" }).click();
  const result = page.getByRole("figure", { name: "Result" });
  await expectPage(result).toContainText("rich_text");
  await page.getByLabel("Expression").fill('{"twice": data.total * 2');
  await expectPage(page.getByRole("region", { name: "Preview" })).toContainText("JSONata in line 1");
  await page.getByLabel("Expression").fill('{"twice": data.total * 2}');
  await expectPage(result).toContainText('"twice": 14');
  await expectAccessible(page, "main");
  await page.getByRole("button", { name: "Save changes" }).click();
  await expectPage(page.getByText("Changes saved")).toBeVisible();

  const request = await deliver({ data: { total: 21 } });
  expect([request.json, request.headers["x-old"]]).toEqual([
    { twice: 42 },
    expect.stringMatching(/^\w{64}$/),
  ]);
  const [delivery] = await tenant.settled();
  await configure({ transformation: null, legacy_signature: null });
  await page.goto(`/portal/deliveries?open=${delivery.id}`);
  await page.getByRole("tab", { name: "Request" }).click();
  await expectPage(page.getByRole("figure", { name: "Request body" })).toContainText('"twice": 42');

  await page.goto(`/portal/endpoints/${id}?tab=signing`);
  await page.getByRole("button", { name: "Rotate" }).click();
  await page.getByLabel("Signature algorithm").selectOption("ed25519");
  await page.getByRole("button", { name: "Rotate secret" }).click();
  await expectPage(page.getByText(/^whpk_\S{44}$/)).toBeVisible();
  await expectPage(page.getByText((await product.admin.endpoints.get({ id })).public_key)).toBeVisible();
});
