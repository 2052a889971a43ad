import { expect, test } from "vitest";
import { BIN, run, scratchFolder } from "@/tests/launcher/launch";
import { startReceiver, useProduct } from "@/tests/support";
import { newUser, PASSWORD } from "@/tests/support/users";
import { expectAccessible, expectPage, signIn, useBrowser } from "./support";

const product = useProduct({ workers: 0 });
const newPage = useBrowser(product);

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

async function submitSignIn(page, email, password) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

/** Waits for the form's script too. */
async function openSignIn(page, path) {
  await page.goto(path);
  await page.waitForURL(/sign-in/, { waitUntil: "networkidle" });
}

test("the first admin is set up, changes their password, signs out and in, makes a key and invites an owner", async () => {
  const env = { ...product.hookhaul.settings, HOOKHAUL_PUBLIC_URL: product.hookhaul.url };
  const { output } = run(scratchFolder(), [process.execPath, BIN, "web"], env);
  await expect.poll(() => output.stderr).toContain("/setup#");
  const [link] = /http\S+/.exec(output.stderr);
  const page = await newPage({ expectedErrors: /status of (401|404|422)/ });
  await page.goto(link);
  await submitSignIn(page, "root@example.com", "short");
  await expectPage(page.getByLabel("New password")).toHaveAccessibleDescription(/Enter at least 10/);
  await expectPage(page.getByLabel("Email")).toHaveValue("root@example.com");
  await expectAccessible(page);
  await submitSignIn(page, "root@example.com", PASSWORD);
  await expectPage(page).toHaveURL("/admin");

  await page.goto("/admin/access");
  await press(page, "Account");
  await page.getByRole("menuitem", { name: "Change password" }).click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await press(page, "Change password");
  await expectPage(page.getByText("Password changed")).toBeVisible();
  await press(page, "Manage root@example.com");
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await expectPage(page.getByRole("dialog")).toContainText("Remove yourself?");
  await page.keyboard.press("Escape");
  await press(page, "Account");
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expectPage(page).toHaveURL("/sign-in");
  await page.goto(link);
  await expectPage(page.getByRole("heading", { name: "This link is not valid" })).toBeVisible();

  await openSignIn(page, "/admin/access?tab=keys");
  await submitSignIn(page, "root@example.com", PASSWORD);
  await expectPage(page.getByText("The email address or the password is wrong.")).toBeVisible();
  await expectAccessible(page);
  await submitSignIn(page, "root@example.com", "another password");
  await press(page, "Create key");
  await page.getByLabel("Name").fill("<b>CI</b>");
  await page.keyboard.press("Enter");
  const api = product.clientFor(
    await page.getByRole("figure", { name: "API key" }).locator("code").innerText(),
  );
  expect(await api.me.get()).toMatchObject({ name: "<b>CI</b>", tenant: null });
  await press(page, "Done");
  await press(page, "Revoke <b>CI</b>");
  await press(page, "Revoke key");
  await expectPage(page.getByText("No API keys yet")).toBeVisible();
  await expect(api.me.get()).rejects.toMatchObject({ status: 401 });

  const tenant = await product.newTenant({ name: "New customer" });
  await page.goto("/admin/access");
  await press(page, "Tenant");
  await page.getByRole("option", { name: /New customer/ }).click();
  await expectPage(page.getByText("No members yet")).toBeVisible();
  await press(page, "Invite");
  await page.getByLabel("Email").fill("first@example.com");
  await page.getByRole("radio", { name: /Owner/ }).check();
  await press(page, "Create invitation");
  await press(page, "Done");
  expect((await product.admin.users.list({ tenant: tenant.id })).data).toMatchObject([{ role: "owner" }]);
});

test("an owner invites a member, whose new role and removal take effect immediately", async () => {
  const tenant = await product.newTenant({ name: "Acme" });
  const [owner, ana] = [await newPage(), await newPage({ expectedErrors: /status of 40[13]/ })];
  await signIn(product, { page: owner, role: "owner", tenant, path: "/portal/settings?tab=members" });
  await press(owner, "Invite");
  await owner.getByLabel("Email").fill("ana@example.com");
  await expectAccessible(owner, "[role=dialog]");
  await press(owner, "Create invitation");
  await ana.goto(await owner.getByRole("figure", { name: "Link" }).locator("code").innerText());
  await press(owner, "Done");
  await expectPage(owner.getByRole("row", { name: /ana@example.com Invited/ })).toBeVisible();
  await expectAccessible(owner);

  await expectPage(ana.getByRole("heading", { name: "Join Acme" })).toBeVisible();
  await ana.getByLabel("New password").fill(PASSWORD);
  await press(ana, "Accept invitation");
  await expectPage(ana).toHaveURL("/portal");
  await ana.goto("/portal/settings");
  await ana.getByLabel("Email addresses").fill("ops@example.com\nsecurity@example.com");
  await press(ana, "Save changes");
  await expectPage(ana.getByText("Notification settings saved")).toBeVisible();

  await press(owner, "Manage ana@example.com");
  await owner.getByRole("menuitem", { name: "Change role" }).click();
  await owner.getByRole("radio", { name: /Viewer/ }).check();
  await press(owner, "Change role");
  await expectPage(owner.getByRole("row", { name: /ana@example.com.*Viewer/ })).toBeVisible();
  await ana.getByLabel("Email addresses").fill("ana@example.com");
  await press(ana, "Save changes");
  await expectPage(ana.getByText('The role "viewer" does not allow this action.')).toBeVisible();
  await expectPage(ana.getByLabel("Email addresses")).toBeDisabled();
  expect((await product.admin.tenants.get({ id: tenant.id })).notification_emails).toHaveLength(2);

  await press(owner, "Manage ana@example.com");
  await owner.getByRole("menuitem", { name: "Remove" }).click();
  await press(owner, "Remove");
  await owner.getByRole("tab", { name: "Audit log" }).click();
  await press(owner, "User role changed");
  await expectPage(owner.getByRole("dialog")).toContainText('"to": "viewer"');
  await ana.getByRole("tab", { name: "Audit log" }).click();
  await press(ana, "Discard changes");
  await expectPage(ana).toHaveURL(/sign-in/);
});

test("a user with accounts in two tenants selects one, and is never redirected off the site", async () => {
  const { email } = await newUser(product, "viewer", await product.newTenant({ name: "First" }));
  await newUser(product, "member", await product.newTenant({ name: "Second" }), { email });
  const page = await newPage();
  await openSignIn(page, "/sign-in?next=//localhost:1/portal");
  await submitSignIn(page, email, PASSWORD);
  await page.getByRole("radio", { name: /Second/ }).check();
  await press(page, "Sign in");
  await expectPage(page).toHaveURL("/portal");
  await expectPage(page.getByRole("banner")).toContainText("Second");
});

test("an owner creates a pull key for one endpoint", async () => {
  const tenant = await product.newTenant();
  const { id } = await tenant.endpoint({}, { kind: "pull", description: "Warehouse" });
  const page = await newPage();
  await signIn(product, { page, role: "owner", tenant, path: "/portal/settings" });
  await press(page, "Create key");
  await page.getByLabel("Name").fill("Receiver");
  await page.getByRole("checkbox", { name: /^pull/ }).check();
  await expectPage(page.getByRole("checkbox", { name: /^read/ })).not.toBeChecked();
  await press(page.getByRole("dialog"), "Create key");
  await expectPage(page.getByText("Select the endpoint that this key pulls from.")).toBeVisible();
  await page.getByRole("combobox", { name: "Endpoint" }).selectOption(id);
  await expectAccessible(page);
  await press(page.getByRole("dialog"), "Create key");
  const key = await page.getByRole("figure", { name: "API key" }).locator("code").innerText();
  expect(await product.clientFor(key).endpoints.pull({ id })).toEqual({ data: [] });
  await press(page, "Done");
  await expectPage(page.getByRole("row", { name: /Receiver/ })).toContainText(id);
});

test("the settings form asks for the password and header values again when the origin changes", async () => {
  const [tenant, first, second] = [await product.newTenant(), await startReceiver(), await startReceiver()];
  const withPassword = ({ url }, password) => url.replace("://", `://ana:${password}@`);
  const { id } = await tenant.endpoint(
    { url: withPassword(first, "old") },
    { config: { headers: { "X-Key": "old" } } },
  );
  const page = await newPage({ expectedErrors: /status of 422/ });
  await signIn(product, { page, role: "member", tenant, path: `/portal/endpoints/${id}?tab=settings` });
  const url = page.getByLabel("URL", { exact: true });
  await url.fill(second.url);
  await expectPage(page.getByText("Replace the password and the custom header values.")).toBeVisible();
  await page.getByRole("button", { name: "Replace" }).first().click();
  await page.getByLabel("Password", { exact: true }).fill("new");
  await press(page, "Save changes");
  await expectPage(page.getByRole("group", { name: "Header 1" }).getByRole("alert")).toContainText(
    "origin has changed",
  );
  await press(page, "Replace");
  await page.getByLabel("Value", { exact: true }).fill("new");
  await press(page, "Save changes");
  await expectPage(page.getByText("Changes saved")).toBeVisible();
  await product.admin.endpoints.test({ id });
  expect(second.requests).toMatchObject([
    { headers: { "x-key": "new", authorization: `Basic ${btoa("ana:new")}` } },
  ]);
});
