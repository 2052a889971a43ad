import AxeBuilder from "@axe-core/playwright";
import { chromium, expect as playwrightExpect } from "@playwright/test";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { chromiumPath } from "@/tests/harness/programs";
import { newUser } from "@/tests/support/users";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

/** Playwright's assertions, which wait for the page. */
export const expectPage = playwrightExpect.configure({ timeout: 30_000 });

/** One Chromium for a whole test file. Returns a function that opens a new page for a test. */
export function useBrowser(product, flags = []) {
  // A test walks through many pages, and each of its waits has a limit of its own.
  vi.setConfig({ testTimeout: 180_000 });
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: chromiumPath(),
      args: ["--disable-gpu", "--disable-quic", ...flags],
    });
  });
  afterAll(() => browser?.close());

  /** The test fails if the page throws, or logs an error that does not match `expectedErrors`. */
  return async function newPage({ expectedErrors, ...options } = {}) {
    const context = await browser.newContext({
      baseURL: product.hookhaul.url,
      viewport: { width: 1440, height: 900 },
      ...options,
    });
    const errors = [];
    context.on("weberror", (event) => errors.push(event.error().message));
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(errors.filter((text) => !expectedErrors?.test(text))).toEqual([]);
    });
    return context.newPage();
  };
}

export async function expectAccessible(page, within = "html") {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .include(within)
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
}

/** Enters a tenant's portal with a link. `page` is one that `useBrowser` made. */
export async function openPortal(product, tenant, { page, role = "member", path = "/portal" }) {
  const { url } = await product.admin.tenants.createPortalLink({ id: tenant.id, role });
  await page.goto(path + new URL(url).hash);
  await expectPage(page.locator("main h1")).toBeAttached();
  return page;
}

/** Opens `path` as a new user who is signed in, and returns that user. The roles admin and support take no tenant. */
export async function signIn(
  product,
  { page, role = "admin", tenant, path = tenant ? "/portal" : "/admin" },
) {
  const user = await newUser(product, role, tenant);
  const { url } = product.hookhaul;
  await page.context().addCookies([...user.cookies].map(([name, value]) => ({ name, value, url })));
  await page.goto(path);
  await expectPage(page.locator("main h1")).toBeAttached();
  return user;
}
