import { expect, test } from "vitest";
import { eventsOf, newOutbox } from "@/tests/sources/support";
import { useProduct } from "@/tests/support";
import { expectAccessible, expectPage, signIn, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

test("an admin adds a source, edits it, deals with its rejected messages and deletes it", async () => {
  const [outbox, tenant] = [await newOutbox(), await product.newTenant()];
  const page = await newPage({ expectedErrors: /status of 422/ });
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (name) => page.getByLabel(name, { exact: true });
  const saved = () => product.admin.sources.get({ name: "shop" });
  const dialog = page.getByRole("dialog");
  const rows = page.getByRole("table", { name: "Rejected messages" }).locator("tbody tr");

  await signIn(product, { page });
  await page.getByRole("link", { name: "Sources" }).click();
  await button("Add source").click();
  await field("Name").fill("shop");

  // Each kind's errors appear beside their fields.
  await field("Kind").selectOption("kafka");
  await field("Brokers").fill("no-port");
  await field("SASL mechanism").selectOption("PLAIN");
  await button("Save source").click();
  await expectPage(field("Brokers")).toHaveAccessibleDescription(/one host and its port/);
  await expectPage(field("Username")).toHaveAccessibleDescription("This is required.");
  await field("Kind").selectOption("sqs");
  await field("Queue URL").fill("orders");
  await button("Save source").click();
  await expectPage(field("Queue URL")).toHaveAccessibleDescription(/the queue's URL/);
  await field("Kind").selectOption("postgres");
  await field("Database URL").fill(outbox.url);
  await field("Table").fill("missing");
  await button("Save source").click();
  await expectPage(field("Table")).toHaveAccessibleDescription(/has no table "missing"/);
  await expectAccessible(page, "[role=dialog]");
  await field("Table").fill("hookhaul_outbox");
  await button("Save source").click();
  await expectPage(page.locator("main h1")).toHaveText("shop Running");

  await button("Pause").click();
  await expectPage(page.locator("main h1")).toHaveText("shop Paused");
  await outbox.insert(
    ["late", "later", "never", "nobody", tenant.id].map((tenant) => ({
      tenant,
      data: '{"text": "<b>1.10</b>"}',
    })),
  );
  await button("Resume").click();
  await expectPage(rows).toHaveCount(4);
  await expectAccessible(page);

  await button("Edit").click();
  await expectPage(field("Password (optional)")).toBeDisabled();
  const url = await field("Database URL").inputValue();
  await field("Database URL").fill(url.replace("127.0.0.1", "localhost"));
  await button("Save source").click();
  await expectPage(field("Database URL")).toHaveAccessibleDescription(/Choose Replace/);
  await button("Replace").click();
  await field("Password (optional)").fill(new URL(outbox.url).password);
  await button("Save source").click();
  await expectPage(dialog).toBeHidden();
  await expectPage(page.locator("main")).toContainText("hookhaul_outbox at localhost");

  // This save keeps the stored password.
  await button("Edit").click();
  await dialog.getByText("Message mapping").click();
  await field("Ordering key comes from").selectOption("value");
  await field("Ordering key value").fill("all");
  await button("Save source").click();
  await expectPage(dialog).toBeHidden();
  expect((await saved()).map).toEqual({ ordering_key: { value: "all" } });

  await rows.filter({ hasText: '"late"' }).click();
  await expectPage(dialog).toContainText("<b>1.10</b>");
  await button("Retry").click();
  await expectPage(page.locator("div[aria-live=polite]")).toContainText('There is no tenant "late"');
  await product.admin.tenants.put({ id: "late", name: "Late" });
  await button("Retry").click();
  await expectPage(dialog).toBeHidden();
  expect(await eventsOf(product, { id: "late" })).toMatchObject([{ ordering_key: "all" }]);

  await rows.filter({ hasText: '"nobody"' }).click();
  await button("Discard").click();
  await button("Discard message").click();
  await expectPage(dialog).toHaveCount(0);

  await product.admin.tenants.put({ id: "later", name: "Later" });
  await button("Retry all").click();
  await button("Retry messages").click();
  await expectPage(page.getByText("Published 1 message. Rejected again: 1.")).toBeVisible();
  await button("Discard all").click();
  await expectPage(dialog).toContainText("Discard 1 rejected message?");
  await button("Discard messages").click();
  await expect.poll(saved).toMatchObject({ accepted: 3, rejected: 4, rejected_pending: 0 });

  await outbox.sql("DROP TABLE hookhaul_outbox");
  await page.getByRole("link", { name: "Sources" }).first().click();
  await expectPage(page.getByRole("row", { name: /^shop/ })).toContainText(/hookhaul_outbox.*Failing/);
  await button("Add source").click();
  await field("Name").fill("shop");
  await button("Save source").click();
  await expectPage(field("Name")).toHaveAccessibleDescription(/already exists/);
  await button("Cancel").click();

  await page.getByRole("link", { name: /^shop/ }).click();
  await expectPage(page.getByText("This source cannot be read")).toBeVisible();
  await button("More actions").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button("Delete source").click();
  await expectPage(page.getByText("No sources yet")).toBeVisible();
});
