import { expect, test } from "vitest";
import { expectInvalid } from "@/tests/api/helpers";
import { useProduct } from "@/tests/support";
import { AMOUNT, newType } from "./support";

const product = useProduct({ workers: 0 });

const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema";
const [PAID, UNPAID] = [{ amount: 1 }, { amount: "1" }];
const page = (row) => ({ $id: "page", items: { $dynamicRef: "#row" }, $defs: { row } });
const ANY_ROW = { $dynamicAnchor: "row" };
const PAYMENT_ROW = { ...ANY_ROW, ...AMOUNT };
const LONG_REF_CHAIN = Array.from({ length: 2000 }, (_, n) => ({ items: { $ref: `#/$defs/${n + 1}` } }));

async function expectResults(schema, valid, invalid, field) {
  const { publish } = await newType(product, { 1: schema }, { validate: true });
  await publish(valid);
  await expectInvalid(publish(invalid), field);
}

test.each([
  ["a $dynamicRef to a definition", page(PAYMENT_ROW), [PAID], [UNPAID], "data.0.amount"],
  [
    "a $dynamicRef that the top overrides",
    { $ref: "page", $defs: { page: page(ANY_ROW), row: PAYMENT_ROW } },
    [PAID],
    [UNPAID],
    "data.0.amount",
  ],
  [
    "a $dynamicRef beside a $ref",
    { $ref: "#/$defs/a", $dynamicRef: "#/$defs/b", $defs: { a: { type: "object" }, b: AMOUNT } },
    PAID,
    UNPAID,
    "data.amount",
  ],
  [
    "a $recursiveRef in a part with its own $id",
    {
      $schema: DRAFT_2019,
      required: ["thread"],
      properties: {
        thread: { $id: "post", required: ["text"], properties: { response: { $recursiveRef: "#" } } },
      },
    },
    { thread: { text: "", response: { text: "" } } },
    { thread: { text: "", response: { thread: { text: "" } } } },
    "data.thread.response.text",
  ],
  [
    "an anchor at the top",
    { $anchor: "payment", properties: { ...AMOUNT.properties, refund: { $ref: "#payment" } } },
    { refund: PAID },
    { refund: UNPAID },
    "data.refund.amount",
  ],
  [
    "a bundled file that starts with a $ref",
    {
      items: { $ref: "pay.json" },
      $defs: { a: { $id: "pay.json", $ref: "#/$defs/a", $defs: { a: AMOUNT } } },
    },
    [PAID],
    [UNPAID],
    "data.0.amount",
  ],
  [
    "an $id in an example",
    { example: { $id: "pay", x: 1 }, $ref: "pay", $defs: { a: { $id: "pay", ...AMOUNT } } },
    PAID,
    UNPAID,
    "data.amount",
  ],
  [
    "a pointer under an unknown keyword",
    { $ref: "#/parts/a%20b", parts: { "a b": { items: { $ref: "#/parts/c" } }, c: AMOUNT } },
    [PAID],
    [UNPAID],
    "data.0.amount",
  ],
  [
    "a draft-07 $ref, and nothing beside it",
    { $schema: DRAFT_7, $ref: "#/definitions/a", required: ["note"], definitions: { a: AMOUNT } },
    PAID,
    UNPAID,
    "data.amount",
  ],
  [
    "a $ref to a meta-schema",
    { $schema: DRAFT_7, $ref: DRAFT_7 },
    { minLength: 1 },
    { minLength: "1" },
    "data.minLength",
  ],
])("a check follows %s", (_name, ...rest) => expectResults(...rest));

test.each([
  [0.01, 19.99, 19.991],
  [0.01, 1_234_567_890.12, 1e-9],
  [0.01, -98_765_432_109.87, 0.1 + 0.2],
  [86_400_000, 172_800_000, 172_800_001],
  [0.3, 3e307, 1e308],
])("multipleOf %d accepts %d and rejects %d", (multipleOf, valid, invalid) =>
  expectResults({ multipleOf }, valid, invalid, "data"),
);

test.each([
  [
    {
      $ref: "payments",
      $defs: { a: { $id: "payments", $ref: "page", $defs: { row: PAYMENT_ROW } }, b: page(ANY_ROW) },
    },
    /in place of a \$dynamicRef/,
  ],
  [{ pattern: "(a)\\1" }, /RE2/],
  [{ contains: true, unevaluatedItems: false }, /not both/],
  [{ $ref: "#/$defs/0", $defs: { ...LONG_REF_CHAIN, 2000: true } }, /nests too deeply/],
  [{ $schema: "http://json-schema.org/draft-04/schema#", required: true, properties: null }, /2020-12/],
  [{ enum: [] }, /enum/],
  [{ properties: { ["__proto__"]: false } }, /cannot name "__proto__"/],
  [{ enum: [{ constructor: { name: "Lotus" } }] }, /cannot compare a "constructor"/],
])("schema %# is saved with a warning, and cannot be used to validate", async (schema, cause) => {
  const { name, put, eventTypes } = await newType(product);
  const { warnings } = await put("1", schema);
  expect(warnings[0]).toEqual({
    kind: "not_enforceable",
    field: "schema",
    message: expect.stringMatching(cause),
  });
  await expectInvalid(eventTypes.put({ name, validate: true }), "validate", cause);
});

test.each([
  [{ $ref: "#/$defs/0", items: { $ref: "#/$defs/a" }, $defs: { a: true } }, /points at nothing/],
  [{ $defs: { a: { $id: "pay" }, b: { $id: "pay", ...AMOUNT } } }, /its own \$id/],
])("%j is rejected on saving", async (schema, cause) => {
  const { put } = await newType(product);
  await expectInvalid(put("1", schema), "schema", cause);
});

test("a pattern can describe a member named __proto__", () =>
  expectResults(
    { patternProperties: { "^__proto__$": AMOUNT } },
    { ["__proto__"]: PAID },
    { ["__proto__"]: UNPAID },
    "data.__proto__.amount",
  ));
