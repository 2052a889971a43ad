import type { SchemaObject } from "openapi3-ts/oas31";

const INT32_MAX = 2 ** 31 - 1;

const hasType = (schema: SchemaObject, type: string) => [schema.type].flat().some((each) => each === type);

const isNullable = (schema: SchemaObject): boolean =>
  hasType(schema, "null") || ((schema.anyOf ?? []) as SchemaObject[]).some(isNullable);

/** Rewrites a schema and all of its parts in place, so that it says what the server does and generators follow it. */
export function adaptSchema(schema: SchemaObject): void {
  const { properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  for (const part of [
    ...Object.values(properties),
    items,
    additionalProperties,
    ...anyOf,
    ...oneOf,
    ...allOf,
  ]) {
    if (typeof part === "object") adaptSchema(part as SchemaObject);
  }
  allowNullBesideReference(schema);
  stateNumberFormat(schema);
  for (const [name, property] of Object.entries(properties)) {
    if (!schema.required?.includes(name)) omitWhenUnset(property as SchemaObject);
  }
}

/** zod-to-openapi writes a nullable reference as an `allOf`, which null can never pass. */
function allowNullBesideReference(schema: SchemaObject): void {
  const [reference, extra] = (schema.allOf ?? []) as SchemaObject[];
  if (!reference?.$ref || !extra || !hasType(extra, "null")) return;
  const { type: _type, ...annotations } = extra;
  delete schema.allOf;
  Object.assign(schema, annotations, { anyOf: [reference, { type: "null" }] });
}

/** Without a format, generators choose 32 bits, which would round a rate and overflow on a large count. */
function stateNumberFormat(schema: SchemaObject): void {
  if (hasType(schema, "number")) schema.format = "double";
  if (hasType(schema, "integer") && (schema.maximum ?? Infinity) > INT32_MAX) schema.format = "int64";
}

/** In a patch, null and an empty list are changes, so a client must not send either for a field that was not set. */
function omitWhenUnset(property: SchemaObject): void {
  // oapi-codegen sends null for a nullable field.
  if (isNullable(property)) property["x-omitempty"] = true;
  // openapi-generator starts a list or a map as empty, unless it takes the field to be nullable.
  else if (property.type === "array" || typeof property.additionalProperties === "object") {
    property["x-nullable"] = true;
  }
}
