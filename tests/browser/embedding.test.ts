import { expect, test } from "vitest";
import { useProduct } from "@/tests/support";
import { otherSite } from "./other-site";
import { expectAccessible, expectPage, useBrowser } from "./support";

const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"><circle cx="16" cy="16" r="16"/></svg>';

function frameOrLogo(request, response) {
  const src = new URL(request.url, "http://host").searchParams.get("src");
  response.setHeader("content-type", src ? "text/html" : "image/svg+xml");
  response.end(src ? `<iframe src="${src}" width="1300" height="800"></iframe>` : LOGO);
}

const [listed, unlisted] = [await otherSite(frameOrLogo), await otherSite(frameOrLogo)];
const product = useProduct({
  workers: 0,
  env: {
    HOOKHAUL_EMBED_ORIGINS: listed,
    HOOKHAUL_BRAND_NAME: "Café <Hooks>",
    HOOKHAUL_BRAND_LOGO: `${listed}/logo.svg`,
    HOOKHAUL_BRAND_COLOR: "0a7d4f",
  },
});
const newPage = useBrowser(product, ["--test-third-party-cookie-phaseout"]);

async function embed(page, site, src) {
  await page.goto(`${site}/?${new URLSearchParams({ src })}`);
  return page.frameLocator("iframe");
}

test("a portal link works in another site's iframe with third-party cookies blocked, until it expires", async () => {
  const tenant = await product.newTenant();
  const page = await newPage({ expectedErrors: /status of 401/ });
  const frame = await embed(
    page,
    listed,
    (await product.admin.tenants.createPortalLink({ id: tenant.id })).url,
  );
  await frame.getByRole("link", { name: "Settings" }).click();
  expect(
    await frame
      .locator("html")
      .evaluate(() => ((document.cookie = "a=1; SameSite=None; Secure"), document.cookie)),
  ).toBe("");
  await frame.getByLabel("Email addresses").fill("ops@example.com");
  await frame.getByRole("button", { name: "Save changes" }).click();
  await expectPage(frame.getByText("Notification settings saved")).toBeVisible();
  expect((await product.admin.tenants.get({ id: tenant.id })).notification_emails).toEqual([
    "ops@example.com",
  ]);
  await frame.getByRole("tab", { name: "API keys" }).click();
  await expectPage(frame.getByText("A portal link cannot grant access to others.")).toBeVisible();

  await product.sql("UPDATE portal_links SET expires_at = now()");
  await frame.getByRole("tab", { name: "Audit log" }).click();
  await expectPage(frame.getByRole("heading", { name: "This link is no longer valid" })).toBeVisible();
});

test("no other site can frame the portal, and none can frame the admin or sign-in pages", async () => {
  const page = await newPage({ expectedErrors: /frame-ancestors/ });
  const tries = [
    [unlisted, "/portal"],
    ...["/admin", "/sign-in", "/invite", "/portal/%2e%2e/admin"].map((path) => [listed, path]),
  ];
  for (const [site, path] of tries) {
    // Playwright may not know a blocked frame's URL when its parent has loaded.
    const [blocked] = await Promise.all([
      page.waitForEvent("requestfailed", (request) => request.url().startsWith(product.hookhaul.url)),
      embed(page, site, product.hookhaul.url + path),
    ]);
    expect(blocked.failure().errorText, path).toBe("net::ERR_BLOCKED_BY_RESPONSE");
  }
});

test("the pages carry the operator's name, logo and color", async () => {
  const page = await newPage();
  await page.goto("/sign-in");
  await expectPage(page).toHaveTitle("Sign in · Café <Hooks>");
  await expectPage(page.getByRole("main")).toContainText("Café <Hooks>");
  await expectPage(page.locator("main img")).toHaveJSProperty("naturalWidth", 32);
  await expectPage(page.locator("link[rel=icon]")).toHaveAttribute("href", `${listed}/logo.svg`);
  await expectPage(page.locator("html")).toHaveCSS("--brand", "#0a7d4f");
  await expectAccessible(page);
});
