import { isObject, mapValues, type JsonObject } from "./json-pointer";
import { MAPS_OF_SCHEMAS, REFERENCES, References, SCHEMAS, type ReferenceOptions } from "./references";
import { rejectReservedNames } from "./ajv/reserved-names";
import { asArray } from "./schema-variants";

/** Other objects are annotations, in which Ajv would take an "$id" for a schema's. */
const OBJECTS_THAT_COUNT = ["const", "dependentRequired"];
const NAMES = ["$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$defs", "definitions"];

/**
 * A schema of the same meaning, in which each reference is a `$ref` to the top or into its `$defs`. Ajv follows those
 * rightly, but not all that go through an `$id` or an anchor, and hardly any dynamic ones.
 */
export function flattenReferences(root: JsonObject, reading: ReferenceOptions): JsonObject {
  const references = new References(root, reading);
  const numbers = new Map<unknown, number>();

  function refTo(target: unknown): string {
    if (typeof target === "string") return target;
    if (target === root) return "#";
    if (!numbers.has(target)) numbers.set(target, numbers.size);
    return `#/$defs/${numbers.get(target)}`;
  }

  function copy(node: unknown): unknown {
    if (Array.isArray(node)) return node.map(copy);
    if (!isObject(node)) return node;
    const [$ref, ...others] = references.targetsOf(node).map(refTo);
    if (reading.isDraft7 && $ref) return { $ref };
    const copied: JsonObject = $ref ? { $ref } : {};
    for (const [keyword, value] of Object.entries(node)) {
      if (NAMES.includes(keyword) || REFERENCES.includes(keyword)) continue;
      rejectReservedNames(keyword, value);
      if (SCHEMAS.includes(keyword)) copied[keyword] = copy(value);
      else if (MAPS_OF_SCHEMAS.includes(keyword) && isObject(value)) copied[keyword] = mapValues(value, copy);
      else if (isObject(value) ? OBJECTS_THAT_COUNT.includes(keyword) : keyword !== "__proto__")
        copied[keyword] = value;
    }
    if (others.length > 0) copied.allOf = [...asArray(copied.allOf), ...others.map(($ref) => ({ $ref }))];
    return copied;
  }

  const top = copy(root) as JsonObject;
  const $defs: JsonObject = {};
  // The map grows while it is read.
  for (const [target, number] of numbers) $defs[number] = copy(target);
  return { ...top, $defs };
}
