import { expect, test } from "vitest";
import { startMailServer } from "@/tests/notices/support";
import { startProduct, startReceiver, useSharedProduct } from "@/tests/support";
import { PASSWORD } from "@/tests/support/users";
import { expectAccessible, expectPage, openPortal, signIn, useBrowser } from "./support";

const shared = useSharedProduct();
const newPage = useBrowser(shared);

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("a user joins from an emailed invitation, and resets a forgotten password without help", async () => {
  const server = await startMailServer();
  const product = await startProduct({ workers: 0, env: { SMTP_URL: server.url } });
  const options = { baseURL: product.hookhaul.url, expectedErrors: /status of 4(22|04)/ };
  const [owner, ana] = [await newPage(options), await newPage(options)];
  const emailedPath = () => /\/(invite|reset)#token=\w+/.exec(server.mails.at(-1).text)?.[0];
  const tenant = await product.newTenant({ name: "Acme" });
  await signIn(product, { page: owner, role: "owner", tenant, path: "/portal/settings?tab=members" });
  const invite = async (email) => {
    await press(owner, "Invite");
    await owner.getByLabel("Email", { exact: true }).fill(email);
    await owner.getByRole("button", { name: "Send invitation" }).dblclick();
  };

  await invite("ana@example.com");
  await expectPage(owner.getByRole("dialog")).toContainText("Invitation sent to ana@example.com");
  expect(server.mails.filter(({ to }) => to[0] === "ana@example.com")).toHaveLength(1);
  await press(owner, "Done");
  await ana.goto(emailedPath());
  await ana.getByLabel("New password").fill(PASSWORD);
  await press(ana, "Accept invitation");
  await expectPage(ana).toHaveURL("/portal");

  // Otherwise the portal's own requests would find the session gone, and redirect.
  await ana.goto("about:blank");
  await ana.context().clearCookies();
  await ana.goto("/sign-in");
  await ana.getByRole("link", { name: "Forgot your password?" }).click();
  await press(ana, "Send reset link");
  await expectPage(ana.getByText("Enter an address such as ana@example.com.")).toBeVisible();
  await expectAccessible(ana);
  await ana.getByLabel("Email").fill("ana@example.com");
  await press(ana, "Send reset link");
  await expectPage(ana.getByRole("heading", { name: "Check your email" })).toBeVisible();
  await expect.poll(emailedPath).toMatch(/^\/reset/);
  await ana.goto(emailedPath());
  await ana.getByLabel("New password").fill("another long password");
  await press(ana, "Set password");
  await expectPage(ana).toHaveURL("/portal");

  server.isDown = true;
  await invite("bo@example.com");
  await expectPage(owner.getByRole("dialog")).toContainText(
    /Send this link to bo@example.com.*No email was sent/,
  );
  await press(owner, "Done");
  await product.sql("UPDATE account_links SET expires_at = now()");
  await owner.reload();
  await expectPage(owner.getByRole("row", { name: /bo@example.com Invitation ended/ })).toBeVisible();
});

test("a tenant chooses when it is notified, keeps an address added meanwhile, and sees which endpoint a notice is about", async () => {
  const tenant = await shared.newTenant({ notification_emails: ["a@example.com"] });
  const page = await openPortal(shared, tenant, { page: await newPage(), path: "/portal/settings" });
  const addresses = page.getByLabel("Email addresses");
  await page.getByLabel("Notify when an endpoint has been failing for").selectOption("5 minutes");
  await addresses.fill("b@example.com, ops");
  await press(page, "Save changes");
  await expectPage(page.getByText("“ops” is not an email address.")).toBeVisible();
  await expectAccessible(page, "main");
  await addresses.fill("b@example.com");
  await shared.admin.tenants.update({
    id: tenant.id,
    notification_emails: ["a@example.com", "c@example.com"],
  });
  await press(page, "Save changes");
  await expectPage(addresses).toHaveValue("c@example.com\nb@example.com");
  expect((await shared.admin.tenants.get({ id: tenant.id })).failing_notice_after_s).toBe(300);

  const receiver = await startReceiver(() => 410);
  await tenant.endpoint(receiver, { url: `${receiver.url}/orders`, description: "Order sync" });
  await tenant.publish().then(tenant.settled);
  await page.getByRole("link", { name: "Notices" }).click();
  await expectPage(page.getByRole("link", { name: /Endpoint disabled.*Order sync.*\/orders/ })).toBeVisible();
});
