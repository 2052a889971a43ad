import type { OpenAPIObject, ReferenceObject, SchemaObject } from "openapi3-ts/oas31";

/** A JSON Schema with its references followed, and `null` taken out of its type and its alternatives. */
export interface Shape extends Pick<SchemaObject, "description" | "format" | "default" | "example"> {
  /** Its name among the document's components. */
  name?: string;
  type?: string;
  nullable?: boolean;
  /** The schema contains itself, so its fields are not expanded again. */
  recursive?: boolean;
  values: unknown[];
  minimum?: number;
  maximum?: number;
  fields: Field[];
  /** The shape of an array's items or a map's values. */
  item?: Shape;
  variants: Shape[];
}

export interface Field {
  name: string;
  required: boolean;
  shape: Shape;
}

export type Side = "request" | "response";

type Schema = SchemaObject | ReferenceObject;

export function shapeOf(source: Schema, document: OpenAPIObject, ancestors: string[] = []): Shape {
  const { name, ...schema } = flatten(source, document);
  const recursive = name !== undefined && ancestors.includes(name);
  const part = (inner: Schema) => shapeOf(inner, document, name ? [...ancestors, name] : ancestors);
  const {
    anyOf,
    oneOf,
    properties = {},
    items,
    additionalProperties,
  } = recursive ? ({} as SchemaObject) : schema;
  const types = [schema.type ?? []].flat();
  const alternatives = anyOf ?? oneOf ?? [];
  const variants = alternatives.filter((each) => (each as SchemaObject).type !== "null").map(part);
  const item = items ?? additionalProperties;
  const shape: Shape = {
    name,
    recursive,
    type: types.filter((type) => type !== "null").join(" or ") || undefined,
    nullable: types.includes("null") || variants.length < alternatives.length,
    description: schema.description,
    format: schema.format,
    default: schema.default,
    example: schema.example,
    values: ("const" in schema ? [schema.const] : (schema.enum ?? [])).filter((value) => value !== null),
    minimum: explicitBound(schema.minimum ?? schema.minLength ?? schema.minItems),
    maximum: explicitBound(schema.maximum ?? schema.maxLength ?? schema.maxItems),
    fields: Object.entries(properties).map(([name, property]) => ({
      name,
      required: schema.required?.includes(name) ?? false,
      shape: part(property),
    })),
    item: typeof item === "object" ? part(item) : undefined,
    variants,
  };
  if (variants.length !== 1) return shape;
  const { nullable, description = variants[0]!.description, example = variants[0]!.example } = shape;
  return { ...variants[0]!, nullable, description, example, default: shape.default ?? variants[0]!.default };
}

/** Follows a `$ref` and merges an `allOf`. */
function flatten(source: Schema, document: OpenAPIObject): SchemaObject & { name?: string } {
  const { $ref, allOf = [], ...own } = source as SchemaObject;
  const name = $ref?.split("/").pop();
  const bases = [...(name ? [document.components!.schemas![name]!] : []), ...allOf];
  return [...bases.map((base) => flatten(base, document)), name ? { ...own, name } : own].reduce(
    (merged, next) => ({
      ...merged,
      ...next,
      properties: { ...merged.properties, ...next.properties },
      required: [...(merged.required ?? []), ...(next.required ?? [])],
    }),
  );
}

/** An unbounded integer is described with the bounds of a double. */
const explicitBound = (bound?: number) =>
  Math.abs(bound ?? 0) < Number.MAX_SAFE_INTEGER ? bound : undefined;
