import { expect, test } from "vitest";
import { MASK } from "@/lib/contract/limits";
import { startReceiver, useProduct } from "@/tests/support";
import { gate } from "@/tests/support/receiver";
import { expectAccessible, expectPage, openPortal, useBrowser } from "./support";

const product = useProduct();
const newPage = useBrowser(product);

async function open(tab, fieldsOf = () => ({}), prepare) {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
  const { id, secret } = await tenant.endpoint(receiver, fieldsOf(receiver));
  await prepare?.({ tenant, receiver });
  const page = await newPage({ expectedErrors: /422|404/ });
  await openPortal(product, tenant, { page, path: `/portal/endpoints/${id}?tab=${tab}` });
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (name) => page.getByLabel(name, { exact: true });
  const saveButton = button("Save changes");
  return {
    ...{ tenant, receiver, id, secret, page, button, field },
    section: (title) => page.locator("summary", { hasText: title }).click(),
    shows: (text) => expectPage(page.getByText(text).filter({ visible: true }).first()).toBeVisible(),
    stored: () => product.admin.endpoints.get({ id }),
    async save() {
      await saveButton.click();
      await expectPage(button("Discard")).toBeHidden();
    },
    async refuses(name, message) {
      await saveButton.click();
      await expectPage(field(name)).toHaveAccessibleDescription(message);
    },
  };
}

test("a previous secret is revoked without the new one, and a secret that is rotated elsewhere leaves the screen", async () => {
  const { id, secret, receiver, page, button, shows } = await open("signing");
  await button("Reveal").click();
  await shows(secret);
  const rotated = await product.admin.endpoints.rotateSecret({ id });
  await shows("has been rotated");
  expect(await page.content()).not.toContain(secret);

  const rows = page.getByRole("list", { name: "Active secrets" }).getByRole("listitem");
  await expectPage(rows).toHaveText([/Current/, /Expires.*Revoke/]);
  await expectAccessible(page, "main");
  await button(`Revoke the secret ending in ${secret.slice(-4)}`).click();
  await button("Revoke secret").click();
  await expectPage(page.getByRole("dialog")).toBeHidden();
  await expectPage(rows).toHaveCount(0);
  await product.admin.endpoints.test({ id });
  receiver.requests[0].verify(rotated.secret);
  expect(() => receiver.requests[0].verify(secret)).toThrow(/signature/);
});

test("Resume and replay does nothing until it is confirmed, and keeps strict order", async () => {
  const { tenant, receiver, page, button, stored } = await open(
    "overview",
    () => ({ config: { ordering: "strict" } }),
    async ({ tenant, receiver }) => {
      receiver.answer = () => 410;
      await tenant.publish({ data: 1 });
      await tenant.settled();
      receiver.answer = () => 200;
    },
  );
  await button("Resume and replay").click();
  await expectPage(button("Resume and replay 1")).toBeEnabled();
  await tenant.publish({ data: 2 });
  await tenant.settled();
  expect((await stored()).status).toBe("disabled");

  const confirmed = page.waitForResponse((response) => response.status() === 202);
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /Resume and replay/ })
    .click();
  await confirmed;
  await tenant.publish({ data: 3 });
  await expect.poll(() => receiver.accepted.map(({ json }) => json.data)).toEqual([1, 2, 3]);
});

test("event types: a typed name is saved, a search is not, and another user's change stays", async () => {
  const { id, page, button, field, shows, stored, save } = await open(
    "subscriptions",
    () => ({ event_types: ["a.one", "a.two"] }),
    ({ tenant }) => tenant.publish({ type: "payment.completed" }),
  );
  const input = field("Find or add an event type");
  await button("Remove a.one").click();
  await input.fill("refund.made");
  await page.route(`**/v1/endpoints/${id}`, async (route) => {
    if (route.request().method() === "PATCH")
      await product.admin.endpoints.update({ id, add_event_types: ["theirs"] });
    await route.continue();
  });
  await save();
  expect((await stored()).event_types).toEqual(["a.two", "theirs", "refund.made"]);
  await expectPage(input).toHaveValue("");

  await input.fill("pay");
  await expectPage(field("payment.completed")).toBeVisible();
  await button("Save changes").click();
  await shows("“pay” has not been added");
  await field("payment.completed").check();
  await save();
  expect((await stored()).event_types).toEqual(["a.two", "theirs", "refund.made", "payment.completed"]);
});

test("settings: typing during a slow save is kept, and a conflict is reported once", async () => {
  const { id, page, button, field, section, shows, stored, save, refuses } = await open("settings", () => ({
    config: { rate_limit: { per_second: 5, burst: 5 } },
  }));
  const [started, slow] = [gate(), gate()];
  await page.route(`**/v1/endpoints/${id}`, async (route) => {
    if (route.request().method() === "PATCH") {
      started.open();
      await slow.opened;
    }
    await route.continue();
  });
  const description = page.getByLabel("Description");
  await section("Custom headers");
  await description.fill("First");
  await button("Save changes").click();
  await started.opened;
  await description.fill("First, then more");
  await button("Add header").click();
  await field("Name").fill("X-Late");
  await field("Value").fill("late");
  slow.open();
  await shows("Changes saved");
  await page.getByRole("tab", { name: "Overview" }).click();
  await page.getByRole("tab", { name: "Settings" }).click();
  await expectPage(description).toHaveValue("First, then more");
  await save();
  expect(await stored()).toMatchObject({
    description: "First, then more",
    config: { headers: { "X-Late": MASK } },
  });

  await section("Timeout and limits");
  await field("Timeout (ms)").fill("2000");
  await field("Burst size").fill("7");
  await product.admin.endpoints.update({ id, config: { timeout_ms: 3000, rate_limit: { per_second: 6 } } });
  await refuses("Timeout (ms)", /Someone else changed/);
  expect((await stored()).config.timeout_ms).toBe(3000);
  await save();
  expect((await stored()).config).toMatchObject({
    timeout_ms: 2000,
    rate_limit: { per_second: 6, burst: 7 },
  });
});

test("hidden values change only through Replace", async () => {
  const { id, receiver, page, button, field, section, save, refuses } = await open("settings", ({ url }) => ({
    url: url.replace("//", "//a%40b:old@"),
    config: { headers: { "X-Key": "old" } },
  }));
  const sent = async () => {
    await product.admin.endpoints.test({ id });
    const { headers, target } = receiver.requests.at(-1);
    return [target, headers.authorization && atob(headers.authorization.slice(6)), headers["x-key"]];
  };
  await section("Custom headers");
  await expectPage(field("URL")).toHaveValue(receiver.url);
  for (const name of ["Password", "Value"]) await expectPage(field(name)).toBeDisabled();
  await field("URL").fill(`${receiver.url}/2`);
  await save();
  expect(await sent()).toEqual(["/hooks/2", "a@b:old", "old"]);

  await button("Replace").first().click();
  await refuses("Password", /Enter the new password/);
  await field("Password").fill("p/a:s@s#");
  await button("Replace").click();
  await field("Value").fill("new");
  await expectAccessible(page, "main");
  await save();
  expect(await sent()).toEqual(["/hooks/2", "a@b:p/a:s@s#", "new"]);

  await button("Remove credentials").click();
  await save();
  expect(await sent()).toEqual(["/hooks/2", undefined, "new"]);
});

test("a blank retry schedule is the default, and errors use the form's words and units", async () => {
  const { field, section, stored, save, refuses } = await open("settings", () => ({
    config: { format: "raw", retry_policy: { schedule_ms: [1000] } },
  }));
  const schedule = async () => (await stored()).config.retry_policy.schedule_ms;
  await section("Retries");
  await field("Retry delays").fill("1 s, 8 d");
  await refuses("Retry delays", /^Enter up to 49 delays from 100 ms to 7 d/);
  await field("Retry delays").fill("");
  await save();
  expect(await schedule()).toHaveLength(14);
  await field("Retry schedule").selectOption("backoff");
  await field("Max delay").fill("8 d");
  await refuses("Max delay", "Enter a delay from 100 ms to 7 d, with its unit.");
  await field("Retry schedule").selectOption("none");
  await save();
  expect(await schedule()).toEqual([]);

  await section("Batching");
  await field("Events per request").selectOption("on");
  await refuses("Events per request", /^Batching does not work with this payload format/);
  await field("Max events").fill("many");
  await field("Delivery method").selectOption("pull");
  await save();
  expect(await stored()).toMatchObject({ kind: "pull", config: { batch: null } });
});

test("a filter reads 1,000 as a number, refuses an empty value, and previews what is really sent", async () => {
  const { id, page, button, field, shows, stored } = await open(
    "subscriptions",
    () => ({ event_types: ["payment.completed"] }),
    ({ tenant }) =>
      tenant.publishMany(3, (n) => ({
        type: n ? "payment.failed" : "payment.completed",
        data: { amount: n * 500 },
      })),
  );
  await button("Add filter").click();
  await field("Event type").fill("payment.*");
  await shows("no effect on those events");
  await field("Field").fill("data.amount");
  await button("Save subscription").click();
  await shows("Enter a value");
  await field("Operator").selectOption("gte");
  await field("Value").fill("1,000");
  await shows("2 of 3 recent events would be sent, 1 of them through another subscription.");
  await expectAccessible(page, "[role=dialog]");
  await button("Save subscription").click();
  await shows("data.amount is at least 1000");
  await shows("No effect on payment.completed");

  await button("Edit the filter on payment.*").click();
  const [{ id: sub }] = (await product.admin.subscriptions.list({ id })).data;
  await product.admin.subscriptions.delete({ id, sub });
  await button("Save subscription").click();
  await shows("Someone else changed or removed");
  await button("Save subscription").click();
  await expect.poll(async () => (await stored()).filtered_event_types).toEqual(["payment.*"]);
});

test("a transformation whose preview fails is saved only after a question", async () => {
  const { page, button, section, shows, stored, refuses } = await open("settings", undefined, ({ tenant }) =>
    tenant.publish({ data: { total: "seven" } }),
  );
  await section("Transformation");
  await page.getByLabel("Expression").fill("data.total * (");
  await refuses("Expression (optional)", /not valid JSONata/);
  await page.getByLabel("Expression").fill("data.total * 2");
  await shows("The transformation failed");
  await button("Save changes").click();
  await button("Keep editing").click();
  await shows("Nothing was saved");
  expect((await stored()).config.transformation).toBeNull();
  await button("Save changes").click();
  await button("Save anyway").click();
  await shows("Changes saved");
  expect((await stored()).config.transformation).toBe("data.total * 2");
});

test("a blocked address is explained without the operator's settings", async () => {
  const { page, field, refuses, receiver } = await open("settings");
  await field("URL").fill(`http://[::1]:${receiver.port}/`);
  await refuses("URL", /private or reserved address.*ask the operator to allow its network/);
  await expectPage(page.locator("main")).not.toContainText("HOOKHAUL_");
});
