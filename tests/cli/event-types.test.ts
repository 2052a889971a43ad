import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { compactJson, indentJson } from "@/lib/contract/json-format";
import { RawJson } from "@/sdk";
import { useProduct } from "@/tests/support";
import { terminalFor } from "./support";

const product = useProduct();
const EXAMPLE = '{"b": 1.10, "2": 12345678901234567890, "1": "Zo\\u00eb \x9b"}';

beforeEach(async () => {
  await product.sql("DELETE FROM event_types");
  const { put, putVersion } = product.admin.eventTypes;
  await put({ name: "orders/paid", description: "Paid", example: new RawJson(EXAMPLE), validate: true });
  await putVersion({ name: "orders/paid", version: "old", schema: { type: "object" }, deprecated: true });
  await putVersion({ name: "orders/paid", version: "2", schema: { required: ["b"] }, example: { b: [] } });
  await put({ name: "audit.read", internal: true });
});

const stored = async () => ({
  types: await product.sql("SELECT * FROM event_types ORDER BY name"),
  versions: await product.sql("SELECT * FROM event_type_versions ORDER BY id"),
  audit: await product.sql("SELECT count(*) FROM audit_entries"),
});

async function exported() {
  const terminal = terminalFor(product);
  await terminal.run("event-types", "export", "types.json");
  const sync = (content, ...options) => {
    terminal.write("edited.json", typeof content === "string" ? content : JSON.stringify(content));
    return terminal.run("event-types", "sync", "edited.json", ...options);
  };
  return { ...terminal, sync, text: readFileSync(join(terminal.folder, "types.json"), "utf8") };
}

test("a round trip changes nothing however the file is formatted, and rebuilds an empty catalog", async () => {
  const before = await stored();
  const { text, sync, run } = await exported();
  expect(text).toContain('"b": 1.10,\n        "2": 12345678901234567890,');
  for (const same of [text, `\uFEFF${text.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`]) {
    expect(await sync(same, "--prune")).toMatchObject({
      code: 0,
      stdout: "",
      stderr: "0 created, 0 updated, 0 deleted, 2 unchanged.\n",
    });
  }
  expect(await stored()).toEqual(before);

  await product.sql("DELETE FROM event_types");
  expect((await sync(text)).code).toBe(0);
  expect((await run("event-types", "export")).stdout).toBe(text);
  expect((await run("event-types", "list")).stdout).toMatch(/^orders\/paid +2,old +validate +Paid$/m);
});

test("a dry run lists the changes, and only --prune deletes", async () => {
  const { sync } = await exported();
  const versions = [
    { version: "2", schema: { required: ["b"] } },
    { version: "3", schema: {} },
  ];
  const file = { event_types: [{ name: "orders/paid", versions }, { name: "user.created" }] };
  const before = await stored();
  const preview = await sync(file, "--prune", "--dry-run");
  expect(preview.stdout).toMatch(
    /^orders\/paid: updated\n.*2 saved\n.*3 saved\n.*old deleted\n.*breaks_receivers.*\nuser.created: created\naudit.read: deleted\n$/,
  );
  expect(await stored()).toEqual(before);

  const catalog = async () => (await product.admin.eventTypes.list()).data;
  expect((await sync(file)).stdout).toContain("audit.read: not in the file");
  expect(await catalog()).toMatchObject([
    { name: "audit.read" },
    { versions: ["3", "2", "old"], validate: false, description: "", example: null },
    { name: "user.created" },
  ]);
  await sync({ event_types: [{ name: "audit.read" }] });
  expect((await catalog())[0].internal).toBe(true);
  await sync(file, "--prune");
  expect(await catalog()).toMatchObject([{ versions: ["3", "2"] }, { name: "user.created" }]);
});

test("a bad, empty or truncated file changes nothing, even with --prune", async () => {
  const { text, sync } = await exported();
  const after = (type) => ({ event_types: [{ name: "new.type" }, { name: "orders/paid", ...type }] });
  const before = await stored();
  const files = [
    ["", "is empty"],
    [text.slice(0, text.indexOf("orders/paid")), "not valid JSON"],
    [text.replace('"Paid",', '"Paid"'), /not valid JSON on line \d+/],
    ["[]", "Give an object"],
    [{}, "event_types: This is required"],
    [{ event_types: [] }, "would delete every event type"],
    [{ event_types: [{ name: "another.catalog" }] }, "would delete every event type"],
    [after({ name: "new.type" }), "listed twice"],
    [after({ "versons\x1b": [] }), /versons\uFFFD \(in "orders\/paid"\): There is no such field/],
    [after({ versions: [{ version: "3" }, { version: "2" }] }), "Use the order 2, 3"],
    [after({ versions: [{ version: "3", schema: { type: "nothing" } }] }), /versions.0.schema.*orders\/paid/],
  ];
  for (const [file, message] of files) {
    const { code, stderr } = await sync(file, "--prune");
    expect(stderr).toMatch(message);
    expect(stderr).toContain("Nothing was changed.");
    expect(code).toBe(1);
  }
  expect(await stored()).toEqual(before);
});

test("a tenant's key cannot export a catalog that lacks the internal types", async () => {
  const { id: tenant } = await product.newTenant();
  const { key } = await product.admin.apiKeys.create({ name: "k", tenant, scopes: ["read"] });
  expect(await terminalFor(product, { HOOKHAUL_KEY: key }).run("event-types", "export")).toMatchObject({
    code: 1,
    stdout: "",
  });
});

test("formatting JSON by its tokens agrees with JSON.stringify", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
      expect(compactJson(JSON.stringify(value, null, "\t"))).toBe(JSON.stringify(value));
    }),
  );
});
