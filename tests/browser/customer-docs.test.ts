import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { createClient } from "@/sdk";
import { useProduct } from "@/tests/support";
import { newUser, PASSWORD } from "@/tests/support/users";
import { expectAccessible, expectPage, openPortal, PHONE, useBrowser } from "./support";

const product = useProduct({ workers: 0, env: { HOOKHAUL_BRAND_NAME: "Paylane" } });
const newPage = useBrowser(product);

const SCHEMA = {
  type: "object",
  required: ["amount"],
  properties: {
    amount: { type: "integer", minimum: 1, description: "In cents. <b>Not</b> in `dollars`." },
    currency: { enum: ["usd", "eur"] },
    customer: { $ref: "#/$defs/Customer" },
  },
  $defs: {
    Customer: { properties: { email: { type: ["string", "null"] }, referrer: { $ref: "#/$defs/Customer" } } },
  },
};

beforeAll(async () => {
  const { eventTypes } = product.admin;
  const name = "payment.completed";
  await eventTypes.put({ name, description: "A payment was captured." });
  await eventTypes.putVersion({ name, version: "1", schema: { type: "array", items: { type: "string" } } });
  await eventTypes.putVersion({
    name,
    version: "2",
    schema: SCHEMA,
    example: new RawJson('{"amount":9007199254740993}'),
  });
  await eventTypes.put({ name: `orders/${"x".repeat(80)}`, deprecated: true });
  await eventTypes.put({ name: "risk.scored", internal: true });
});

test("a portal link leads to the docs, with the brand, field lists, examples and the retry schedule", async () => {
  const portal = await openPortal(product, await product.newTenant(), {
    page: await newPage(),
    role: "viewer",
  });
  const [page] = await Promise.all([
    portal.context().waitForEvent("page"),
    portal.getByRole("link", { name: "Webhook docs" }).click(),
  ]);
  await expectPage(page.getByRole("heading", { level: 1 })).toHaveText("Paylane webhooks");
  await page.reload();
  await expectPage(page.getByRole("table", { name: "Retry schedule" }).getByRole("row")).toHaveCount(15);
  await expectPage(page.getByRole("figure", { name: "Node.js receiver" })).toContainText("WEBHOOK_SECRET");
  expect(await page.locator("body").innerText()).not.toMatch(/risk\.scored|hookhaul/i);

  await page.getByRole("searchbox").fill("captured");
  await page.keyboard.press("Enter");
  const payment = page.locator('section[id="event:payment.completed"]');
  await expectPage(payment).toBeInViewport();
  await expectPage(payment).toContainText("amountintegerIn cents. <b>Not</b> in dollars.");
  await expectPage(payment.getByRole("figure", { name: "Example data" })).toContainText("9007199254740993");
  await payment.getByText("2 fields").click();
  await expectPage(payment).toContainText("emailstring, nullableoptional");
  await expectAccessible(page);
  await payment.getByLabel("Version").selectOption("1");
  await expectPage(payment).toContainText("dataarray of string");
  await page.setViewportSize(PHONE.viewport);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
});

test("a visitor must sign in to read the docs, and then gets a tenant's API reference", async () => {
  const { email } = await newUser(product, "viewer", await product.newTenant());
  const page = await newPage({ expectedErrors: /status of 401/ });
  await page.goto("/docs");
  await page.getByRole("link", { name: "Sign in" }).click();
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expectPage(page.getByRole("heading", { level: 1 })).toHaveText("Paylane webhooks");

  await page.goto("/reference");
  const create = page.locator('section[id="endpoints.create"]');
  await expectPage(create).toContainText("https://example.com/hooks");
  await expectPage(create.getByRole("figure", { name: "Example request" })).not.toContainText("tenant");
  await expectPage(page.locator('section[id="events.publish"], section[id="pools.list"]')).toHaveCount(0);
});

test("the examples in the reference's guides run as shown", async () => {
  const page = await newPage();
  await page.goto("/reference");
  const { adminKey } = product.hookhaul;
  const examples = () =>
    Promise.all(["authentication", "paging"].map((id) => page.locator(`section#${id} pre`).textContent()));
  for (const code of await examples()) {
    const env = { PATH: process.env.PATH, HOOKHAUL_KEY: adminKey };
    const { stdout } = await promisify(execFile)("sh", ["-c", code.replace("your key", adminKey)], { env });
    expect(JSON.parse(stdout)).toEqual({ data: [], next_cursor: null });
  }

  await page.locator("section#paging").getByRole("button", { name: "TypeScript" }).click();
  const code = (await examples()).join("\n").replace(/^import .*|!(?=,)|: string \| undefined/g, "");
  const printed = [];
  const run = new Function("createClient", "process", "console", `return (async () => { ${code} })()`);
  await run(createClient, { env: { HOOKHAUL_KEY: adminKey } }, { log: (data) => printed.push(data) });
  expect(printed).toEqual([[]]);
});
