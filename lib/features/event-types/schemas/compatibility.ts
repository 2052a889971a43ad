import {
  describeJsonTypes,
  jsonTypesOf,
  propertySchemasOf,
  propertyNamesOf,
  enumValuesOf,
  requiredOf,
  valuesAt,
  variantsOf,
  type Variant,
} from "./schema-variants";

const MAX_INCOMPATIBILITIES = 50;
const MAX_STEPS = 100_000;

/** A path where the wide schema allows what the narrow schema does not, with a description of each rule. */
interface Incompatibility {
  path: string[];
  narrow: string;
  wide: string;
}

export const UNDESCRIBED = "not in the schema";

/** Each keyword's JSON type, and 1 where a greater limit allows more. */
const LIMITS = {
  maximum: ["integer", 1],
  exclusiveMaximum: ["integer", 1],
  minimum: ["integer", -1],
  exclusiveMinimum: ["integer", -1],
  maxLength: ["string", 1],
  minLength: ["string", -1],
  maxItems: ["array", 1],
  minItems: ["array", -1],
} as const;

const RULES = { pattern: "string", format: "string", multipleOf: "integer", uniqueItems: "array" };

/** Finds where a value can match `wide` but not `narrow`. Throws a RangeError for schemas too complex to compare. */
export function findIncompatibilities(narrowRoot: unknown, wideRoot: unknown): Incompatibility[] {
  const ids = new Map<unknown, number>();
  const idOf = (part: unknown) => ids.get(part) ?? ids.set(part, ids.size).size - 1;
  const known = new Map<string, Incompatibility[]>();
  let steps = 0;

  function compareSchemas(narrow: unknown[], wide: unknown[]): Incompatibility[] {
    const [narrows, wides] = [variantsOf(narrowRoot, narrow), variantsOf(wideRoot, wide)];
    const [allowed, given] = [narrows, wides].map((all) => [...new Set(all.flatMap(jsonTypesOf))]);
    if (given!.some((jsonType) => !allowed!.includes(jsonType))) {
      return [{ path: [], narrow: describeJsonTypes(allowed!), wide: describeJsonTypes(given!) }];
    }
    // Each variant of the wide schema is compared with the closest variant of the narrow schema.
    return wides.flatMap((variant) =>
      jsonTypesOf(variant).flatMap((jsonType) => {
        const candidates = narrows.filter((each) => jsonTypesOf(each).includes(jsonType));
        return candidates
          .map((each) => compareVariants(each, variant, jsonType))
          .sort((a, b) => a.length - b.length)[0]!;
      }),
    );
  }

  function compareVariants(narrow: Variant, wide: Variant, jsonType: string): Incompatibility[] {
    if (++steps > MAX_STEPS) throw new RangeError("Too many steps");
    const key = `${narrow.map(idOf).join()} ${wide.map(idOf).join()} ${jsonType}`;
    if (!known.has(key)) {
      // A recursive schema adds nothing on the second visit.
      known.set(key, []);
      const found = [...compareValues(narrow, wide, jsonType), ...compareChildren(narrow, wide, jsonType)];
      known.set(key, found.slice(0, MAX_INCOMPATIBILITIES));
    }
    return known.get(key)!;
  }

  function compareChildren(narrow: Variant, wide: Variant, jsonType: string): Incompatibility[] {
    const inside = (step: string, partsOf: (variant: Variant) => unknown[]) =>
      compareSchemas(partsOf(narrow), partsOf(wide)).map((difference) => ({
        ...difference,
        path: [step, ...difference.path],
      }));
    if (jsonType === "array") return inside("*", (variant) => valuesAt(variant, "items"));
    if (jsonType !== "object") return [];
    const [described, required] = [new Set(propertyNamesOf(wide)), requiredOf(wide)];
    const members = [...new Set([...propertyNamesOf(narrow), ...requiredOf(narrow), ...described])].flatMap(
      (name) => {
        const noLongerRequired = requiredOf(narrow).includes(name) && !required.includes(name);
        if (!described.has(name) && !required.includes(name)) {
          return { path: [name], narrow: noLongerRequired ? "required" : "optional", wide: UNDESCRIBED };
        }
        const own = inside(name, (variant) => propertySchemasOf(variant, name));
        return noLongerRequired ? [{ path: [name], narrow: "required", wide: "optional" }, ...own] : own;
      },
    );
    return [...members, ...inside("*", (variant) => valuesAt(variant, "additionalProperties"))];
  }

  const found = compareSchemas([narrowRoot], [wideRoot]);
  return [...new Map(found.map((difference) => [JSON.stringify(difference), difference])).values()].slice(
    0,
    MAX_INCOMPATIBILITIES,
  );
}

function compareValues(narrow: Variant, wide: Variant, jsonType: string): Incompatibility[] {
  const [allowed, given] = [enumValuesOf(narrow), enumValuesOf(wide)];
  if (allowed) {
    const extra = given?.filter((option) => !allowed.includes(option));
    if (extra?.length === 0) return [];
    return [{ path: [], narrow: oneOf(allowed), wide: given ? oneOf(given) : "open to any value" }];
  }
  const difference = (keyword: string, ...values: unknown[]) => {
    const [narrow, wide] = values.map((value) =>
      value === undefined ? `without ${keyword}` : `limited by ${keyword} ${JSON.stringify(value)}`,
    );
    return { path: [], narrow: narrow!, wide: wide! };
  };
  const limits = Object.entries(LIMITS).flatMap(([keyword, [appliesTo, sign]]) => {
    const [tight, loose] = [narrow, wide].map(
      (variant) => (valuesAt(variant, keyword) as number[]).sort((a, b) => sign * (a - b))[0],
    );
    const isCompatible = tight === undefined || (loose !== undefined && sign * (loose - tight) <= 0);
    return appliesTo !== jsonType || isCompatible ? [] : difference(keyword, tight, loose);
  });
  const rules = Object.entries(RULES).flatMap(([keyword, appliesTo]) => {
    const remaining = valuesAt(wide, keyword);
    const lost = valuesAt(narrow, keyword).find((rule) => rule !== false && !remaining.includes(rule));
    return appliesTo !== jsonType || lost === undefined ? [] : difference(keyword, lost, remaining[0]);
  });
  return [...limits, ...rules];
}

const oneOf = (options: string[]) =>
  options.length > 12 ? `one of ${options.length} values` : `one of ${options.join(", ")}`;
