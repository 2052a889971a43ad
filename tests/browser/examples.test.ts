import { expect, test } from "vitest";
import { apiOf } from "@/components/api-reference/model/api";
import { sdkExample } from "@/components/api-reference/model/examples";
import { shapeOf } from "@/components/api-reference/model/schema";
import { boundsOf, typeName } from "@/components/api-reference/model/labels";
import { openApiDocument } from "@/lib/api/v1/openapi";
import { operations } from "@/lib/contract/operations";
import { parseWithRawJson } from "@/lib/contract/raw-json";

const routes = apiOf(openApiDocument(undefined), "http://127.0.0.1").groups.flatMap(({ routes }) => routes);

test.each(routes)("the example request of $id passes the route's validation", (route) => {
  const [group, name] = route.id.split(".");
  const { params, query, body, rawJsonInBody = [] } = operations[group][name];
  const argument = /\((.*)\);$/s.exec(sdkExample(route))[1] || "{}";
  const request = parseWithRawJson(JSON.stringify(new Function(`return ${argument}`)()), rawJsonInBody);
  const checked = [params, query, body].filter(Boolean).flatMap((schema) => {
    const given = Object.entries(request).filter(([field]) => field in schema.shape);
    expect(schema.safeParse(Object.fromEntries(given)).error?.issues).toBeUndefined();
    return given.map(([field]) => field);
  });
  expect(new Set(checked)).toEqual(new Set(Object.keys(request)));
});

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
