import { once } from "node:events";
import { get as httpGet } from "node:http";
import { expect, test } from "vitest";
import { useProduct } from "@/tests/support";
import { expectAccessible, expectPage, useBrowser } from "./support";

const product = useProduct({ workers: 0 });
const newPage = useBrowser(product);
const get = (path, init) => fetch(product.hookhaul.url + path, init);

test("one port serves the API and the pages, each with its own kind of 404", async () => {
  const answers = {};
  for (const path of ["/v1/openapi.json", "/v1/nothing", "/reference", "/v1nothing", "/icon.svg"]) {
    const { status, headers } = await get(path);
    answers[path] = `${status} ${headers.get("content-type").split(";")[0]}`;
  }
  expect(answers).toEqual({
    "/v1/openapi.json": "200 application/json",
    "/v1/nothing": "404 application/problem+json",
    "/reference": "200 text/html",
    "/v1nothing": "404 text/html",
    "/icon.svg": "200 image/svg+xml",
  });
});

test("a POST to a page is rejected, so that a wrong URL never looks like a publish", async () => {
  expect((await get("/", { method: "POST", body: "{}" })).status).toBe(405);
});

test("once pages have loaded, an API call that offers an upgrade to HTTP/2 is still answered", async () => {
  await get("/reference");
  const headers = { connection: "upgrade", upgrade: "h2c" };
  const [response] = await once(httpGet(`${product.hookhaul.url}/v1/tenants`, { headers }), "response");
  expect(response.resume().statusCode).toBe(401);
});

test.each(["/reference", "/nothing"])(
  "%s has security headers and a new nonce on every script",
  async (path) => {
    const nonces = [];
    for (const headers of [{}, { "content-security-policy": "script-src 'nonce-chosen'" }]) {
      const response = await get(path, { headers });
      const policy = response.headers.get("content-security-policy");
      const [, nonce] = /script-src 'nonce-([^']{22,})'/.exec(policy);
      nonces.push(nonce);
      const scripts = (await response.text()).match(/<script[^>]*>/g);
      expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
      expect(policy).not.toContain("unsafe");
      expect(policy).toContain("frame-ancestors 'none'");
      expect(response.headers.get("x-content-type-options")).toBe("nosniff");
      expect(response.headers.get("cache-control")).toContain("no-store");
      expect(response.headers.has("x-powered-by")).toBe(false);
    }
    expect(nonces[0]).not.toBe(nonces[1]);
  },
);

test("the browser blocks a script or a style that is injected into a page", async () => {
  const page = await newPage({ expectedErrors: /Content Security Policy/ });
  await page.goto("/reference");
  await expectPage(page.getByRole("heading", { name: "API reference" })).toBeVisible();
  await page.evaluate(() => {
    window.blocked = [];
    addEventListener("securitypolicyviolation", (event) => window.blocked.push(event.effectiveDirective));
    document.body.insertAdjacentHTML(
      "beforeend",
      '<img src="data:," onerror="window.ran = true"><style>main{display:none}</style>',
    );
  });
  await expect
    .poll(() => page.evaluate(() => window.blocked.toSorted()))
    .toEqual(["script-src-attr", "style-src-elem"]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  await expectPage(page.getByRole("main")).toBeVisible();
});

test("the reference loads nothing from elsewhere", async () => {
  const page = await newPage();
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto("/reference");
  await expectPage(page.getByRole("heading", { name: "API reference" })).toBeVisible();
  await expectPage(page).toHaveTitle("API reference · Hookhaul");
  expect([...origins]).toEqual([product.hookhaul.url]);
});

test("an unknown URL shows a 404 page with links", async () => {
  const page = await newPage({ expectedErrors: /status of 404/ });
  await page.goto("/nothing/here");
  await expectPage(page.getByRole("heading", { name: "Page not found" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Open the API reference" }).click();
  await expectPage(page.getByRole("heading", { name: "Publish an event" })).toBeVisible();
});

test("a page that throws shows the error page, and can be tried again", async () => {
  const page = await newPage({ expectedErrors: /IntersectionObserver/ });
  await page.addInitScript(() => {
    window.working = IntersectionObserver;
    delete window.IntersectionObserver;
  });
  await page.goto("/reference");
  await expectPage(page.getByRole("heading", { name: "Something went wrong" })).toBeVisible();
  await page.evaluate(() => void (window.IntersectionObserver = window.working));
  await page.getByRole("button", { name: "Try again" }).click();
  await expectPage(page.getByRole("heading", { name: "Publish an event" })).toBeVisible();
});
