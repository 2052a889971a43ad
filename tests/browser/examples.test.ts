import { expect, test } from "vitest";
import { shapeOf } from "@/components/api-reference/model/schema";
import { boundsOf, typeName } from "@/components/api-reference/model/labels";

const node = { $ref: "#/components/schemas/Node" };
const schemas = { Node: { type: "object", properties: { children: { type: "array", items: node } } } };
const shape = (schema) => shapeOf(schema, { components: { schemas } });

test("a schema that contains itself is named and not expanded again", () => {
  const children = shape(node).fields[0].shape;
  expect(typeName(children)).toBe("array of Node");
  expect(children.item.fields).toEqual([]);
});

test.each([
  [{ anyOf: [node, { type: "null" }] }, "Node", true],
  [{ allOf: [node, { type: ["object", "null"] }] }, "Node", true],
  [{ anyOf: [{ type: "object" }, { type: "boolean", enum: [false] }] }, "object or false", false],
  [{ type: "object", additionalProperties: { type: "string" } }, "map of string", false],
  [{ anyOf: [{ type: "boolean" }, { type: "string", enum: ["post"] }] }, 'boolean or "post"', false],
  [{ enum: ["usd", "eur"] }, "enum", false],
  [{}, "any", false],
])("%j reads as %s", (schema, name, nullable) => {
  expect([typeName(shape(schema)), shape(schema).nullable]).toEqual([name, nullable]);
});

test.each([
  [{ type: "integer", minimum: 0, maximum: Number.MAX_SAFE_INTEGER }, "at least 0"],
  [{ type: "string", maxLength: 4096 }, "up to 4,096 characters"],
  [{ type: "array", minItems: 1 }, "at least 1 item"],
])("the bounds of %j are %s", (schema, bounds) => {
  expect(boundsOf(shape(schema))).toBe(bounds);
});

test.each([
  [
    { properties: { a: { $ref: "#/$defs/a~1b%20c" } }, $defs: { "a/b c": { type: "array" } } },
    "array of any",
  ],
  [{ properties: { a: { $ref: "#/properties/b" }, b: { type: "integer" } } }, "integer"],
  [{ properties: { a: { $ref: "#" } } }, "object"],
  [{ properties: { a: { $ref: "#/$defs/A" } }, $defs: { A: { allOf: [{ $ref: "#/$defs/A" }] } } }, "A"],
  [{ properties: { a: { $ref: "https://example.com/100%" } } }, "any"],
  [{ properties: { gone: false, a: true } }, "any"],
  [{ properties: { a: { type: "array", items: [{ type: "string" }] } } }, "array of any"],
  [{ properties: { a: { type: "string", name: { unknown: "keyword" } } } }, "string"],
])("the first field of the event schema %j reads as %s", (schema, name) => {
  const [field] = shapeOf(schema, schema).fields;
  expect([field.name, typeName(field.shape)]).toEqual(["a", name]);
});

test("definitions that would expand to 2^60 fields are read one level at a time", () => {
  const next = (n) => ({ $ref: `#/$defs/${n + 1}` });
  const $defs = { ...Array.from({ length: 60 }, (_, n) => ({ properties: { a: next(n), b: next(n) } })) };
  expect(shapeOf(next(0), { $defs }).fields[1].shape.fields).toHaveLength(2);
});
