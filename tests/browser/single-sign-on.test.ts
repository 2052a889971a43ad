import Provider from "oidc-provider";
import { beforeAll, expect, test } from "vitest";
import { useProduct } from "@/tests/support";
import { newUser, cookieClient } from "@/tests/support/users";
import { otherSite } from "./other-site";
import { expectPage, useBrowser } from "./support";

const EMAIL = "ana@example.com";
let provider, subject;

/** A certified provider, whose own sign-in page is skipped: it authenticates `subject`, or denies access if there is none. */
const issuer = await otherSite(async (request, response) => {
  if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
  if (!subject) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId: subject, clientId: "hookhaul" });
  grant.addOIDCScope("openid");
  const result = { login: { accountId: subject }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
});
const product = useProduct({
  workers: 0,
  env: {
    HOOKHAUL_OIDC_ISSUER: issuer,
    HOOKHAUL_OIDC_CLIENT_ID: "hookhaul",
    HOOKHAUL_OIDC_CLIENT_SECRET: "the client's secret",
    HOOKHAUL_OIDC_NAME: "Example ID",
    HOOKHAUL_LOG_LEVEL: "debug",
  },
});
const newPage = useBrowser(product);

beforeAll(() => {
  const redirect_uris = [`${product.hookhaul.url}/api/auth/callback/oidc`];
  provider = new Provider(issuer, {
    clients: [{ client_id: "hookhaul", client_secret: "the client's secret", redirect_uris }],
    features: { devInteractions: { enabled: false } },
    claims: { openid: ["sub", "email", "email_verified"] },
    ttl: { Interaction: 600, Grant: 600, Session: 600, AccessToken: 600, IdToken: 600 },
    conformIdTokenClaims: false,
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: EMAIL, email_verified: true }),
    }),
    renderError: (context, { error }) => void (context.body = error),
  });
});

async function continueAs(page, who, from) {
  subject = who;
  // An open portal would notice the missing cookie and go to the sign-in page by itself.
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(from, { waitUntil: "networkidle" });
  await page.getByRole("button", { name: "Continue with Example ID" }).click();
}

test("an identity signs in only once a link has bound it, and never by its email address", async () => {
  const tenant = await product.newTenant();
  const invite = (email) => product.admin.users.invite({ tenant: tenant.id, email, role: "owner" });
  const { id, link } = await invite(EMAIL);
  const page = await newPage();
  const expectError = (words) => expectPage(page.locator("main [role=alert]")).toContainText(words);

  await continueAs(page, "ana", "/sign-in");
  await expectError("No account is linked to that identity");
  await continueAs(page, undefined, link.url);
  await expectError("did not complete");
  await continueAs(page, "ana", link.url);
  await expectPage(page).toHaveURL("/portal");
  expect((await cookieClient(product).accept(link)).status).toBe(404);

  await continueAs(page, "ana", "/sign-in?next=/portal/settings");
  await expectPage(page).toHaveURL("/portal/settings");
  expect(await (await page.request.get("/v1/me")).json()).toMatchObject({ id });
  await continueAs(page, "same address, another subject", "/sign-in");
  await expectError("No account is linked to that identity");
  await continueAs(page, "ana", (await invite("bo@example.com")).link.url);
  await expectError("linked to another account");

  await product.sql(
    "UPDATE users SET oidc_issuer = 'https://earlier.example.com' WHERE oidc_subject = 'ana'",
  );
  await continueAs(page, "ana", "/sign-in");
  await expectError("No account is linked to that identity");
  expect(product.hookhaul.logs()).not.toMatch(/client's secret|eyJ/);
});

test("a reset link moves an account from a password to the provider, and an unsolicited callback is rejected", async () => {
  const user = await newUser(product, "owner", await product.newTenant());
  const page = await newPage();
  await continueAs(page, "cy", (await product.admin.users.createLink({ id: user.id })).url);
  await expectPage(page).toHaveURL("/portal");
  expect([(await user.me()).status, (await user.signIn(user.email)).status]).toEqual([401, 401]);

  const { headers } = await cookieClient(product).call("GET", "/api/auth/callback/oidc?code=a&state=b");
  expect(headers.get("location")).toBe("/sign-in?error=unavailable");
});
