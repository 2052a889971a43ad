import { expect, test } from "vitest";
import { inspectSchema } from "@/lib/features/event-types/schemas/inspect-schema";

function warnings(old, next, replaced = false) {
  const earlier = { version: "1", schema: JSON.stringify(old), replaced };
  return inspectSchema({ schema: JSON.stringify(next), example: null, earlier }).map(
    ({ kind, field, message }) => `${kind} ${field}: ${message.replace(" in version 1", "")}`,
  );
}

const object = (properties, more) => ({ type: "object", properties, ...more });
const [integer, number, string] = ["integer", "number", "string"].map((type) => ({ type }));
const tree = (leaf) => object({ leaf, children: { type: "array", items: { $ref: "#" } } });
const kinds = (...names) => ({ oneOf: names.map((name) => object({ kind: { const: name } })) });

test.each([
  ["a new optional field", object({ a: string }), object({ a: string, b: string })],
  ["a field that became required", object({ a: string }), object({ a: string }, { required: ["a"] })],
  ["a narrower type", number, integer],
  ["fewer values", { enum: ["a", "b"] }, { const: "a" }],
  ["a tighter limit", { ...string, maxLength: 9 }, { ...string, maxLength: 5 }],
  [
    "a move into $defs",
    object({ a: string }),
    { allOf: [{ $ref: "#/$defs/A" }], $defs: { A: object({ a: string }) } },
  ],
  ["alternatives in another order", kinds("a", "b"), kinds("b", "a")],
  ["another spelling of null", { type: ["string", "null"] }, { anyOf: [string, { type: "null" }] }],
  ["a new title in a recursive schema", tree(string), { ...tree(string), title: "Tree" }],
])("%s breaks no receiver", (_name, old, next) => expect(warnings(old, next)).toEqual([]));

test.each([
  [object({ a: integer }), object({ a: string }), "data.a: The field was integer, and is now string."],
  [integer, number, "data: The field was integer, and is now number."],
  [string, { type: ["string", "null"] }, "data: The field was string, and is now string or null."],
  [
    object({ a: string }, { required: ["a"] }),
    object({ a: string }),
    "data.a: The field was required, and is now optional.",
  ],
  [object({ a: string }), object({}), "data.a: The field was optional, and is now not in the schema."],
  [
    object({}, { additionalProperties: false }),
    object({ b: string }, { additionalProperties: false }),
    "data.b: The field was not allowed, and is now string.",
  ],
  [{ enum: ["a"] }, { enum: ["a", "b"] }, 'data: The field was one of "a", and is now one of "a", "b".'],
  [
    { ...string, maxLength: 5 },
    string,
    "data: The field was limited by maxLength 5, and is now without maxLength.",
  ],
  [
    { ...number, minimum: 1 },
    { ...number, minimum: 0 },
    "data: The field was limited by minimum 1, and is now limited by minimum 0.",
  ],
  [
    { type: "array", items: integer },
    { type: "array", items: string },
    "data.*: The field was integer, and is now string.",
  ],
  [kinds("a"), kinds("a", "b"), 'data.kind: The field was one of "a", and is now one of "b".'],
  [tree(string), tree(integer), "data.leaf: The field was string, and is now integer."],
])("%j to %j may break receivers", (old, next, expected) =>
  expect(warnings(old, next)).toContain(`breaks_receivers ${expected}`),
);

test("only replacing a version can break publishers", () => {
  const [old, next] = [
    object({ a: number }),
    object({ a: integer, b: string, c: string }, { required: ["b"] }),
  ];
  expect(warnings(old, next)).toEqual([]);
  expect(warnings(old, next, true)).toEqual([
    "breaks_publishers data.a: The field was number, and is now integer.",
    "breaks_publishers data.b: The field was not in the schema, and is now required.",
  ]);
});

test("says so when there are too many alternatives to compare", () => {
  const many = { allOf: Array.from({ length: 30 }, () => kinds("a", "b")) };
  expect(warnings(string, many)).toEqual([expect.stringMatching(/^not_compared/)]);
});
