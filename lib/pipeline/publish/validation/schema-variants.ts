import { isObject, resolveLocalRef, type JsonObject } from "./json-pointer";

const MOST_VARIANTS = 64;
const KINDS = ["object", "array", "string", "number", "integer", "boolean", "null"];

/** One way to fit a schema: a value must fit all of these, whose `$ref`, `allOf`, `anyOf` and `oneOf` are spelt out. */
export type Variant = JsonObject[];

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The ways to fit all of `schemas`. It throws a RangeError where there are too many to compare. */
export function variantsOf(root: unknown, schemas: unknown[], start: Variant = []): Variant[] {
  return schemas.reduce<Variant[]>(
    (variants, schema) => {
      const next = variants.flatMap((variant) => extend(root, variant, schema));
      if (next.length > MOST_VARIANTS) throw new RangeError("Too many variants");
      return next;
    },
    [start],
  );
}

function extend(root: unknown, variant: Variant, schema: unknown): Variant[] {
  if (schema === false) return [];
  if (!isObject(schema) || variant.includes(schema)) return [variant];
  const target = typeof schema.$ref === "string" ? resolveLocalRef(root, schema.$ref) : true;
  let variants = variantsOf(root, [target, ...asArray(schema.allOf)], [...variant, schema]);
  for (const choices of [schema.anyOf, schema.oneOf].filter(Array.isArray)) {
    variants = variants.flatMap((each) => choices.flatMap((choice) => extend(root, each, choice)));
  }
  return variants;
}

export const valuesAt = (variant: Variant, keyword: string): unknown[] =>
  variant.filter((part) => keyword in part).map((part) => part[keyword]);

/** The only values that fit, as JSON, if the variant lists them. */
export function enumValuesOf(variant: Variant): string[] | undefined {
  const lists = [
    ...valuesAt(variant, "enum").map(asArray),
    ...valuesAt(variant, "const").map((one) => [one]),
  ];
  const [first, ...others] = lists.map((list) => list.map((value) => JSON.stringify(value)));
  return first?.filter((option) => others.every((list) => list.includes(option)));
}

/** Where "number" is among them, so is "integer". */
export function jsonTypesOf(variant: Variant): string[] {
  const lists = variant
    .filter((part) => "type" in part)
    .map(({ type, nullable }) => [type, nullable === true && "null"].flat());
  const options = enumValuesOf(variant);
  if (options) lists.push(options.map((option) => kindOf(JSON.parse(option))));
  return KINDS.filter((kind) =>
    lists.every((list) => list.includes(kind) || (kind === "integer" && list.includes("number"))),
  );
}

function kindOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

export function describeJsonTypes(kinds: string[]): string {
  if (kinds.length === KINDS.length) return "of any type";
  return (
    kinds.filter((kind) => kind !== "integer" || !kinds.includes("number")).join(" or ") || "not allowed"
  );
}

export const propertyNamesOf = (variant: Variant): string[] =>
  valuesAt(variant, "properties").filter(isObject).flatMap(Object.keys);

export const requiredOf = (variant: Variant) => valuesAt(variant, "required").flatMap(asArray) as string[];

/** The schemas that an object's member must fit. */
export const propertySchemasOf = (variant: Variant, name: string): unknown[] =>
  variant.map(({ properties, additionalProperties }) =>
    isObject(properties) && Object.hasOwn(properties, name) ? properties[name] : additionalProperties,
  );
