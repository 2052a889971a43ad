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

const MOST_GAPS = 50;
const MOST_STEPS = 100_000;

/** A place where one schema lets through what another does not, and what each says of it. */
interface Gap {
  path: string[];
  narrow: string;
  wide: string;
}

export const UNDESCRIBED = "not in the schema";

/** Each keyword's kind of value, and 1 where a greater limit allows more. */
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

/** Where a value can fit `wide` and not `narrow`. It throws a RangeError for schemas too intricate to compare. */
export function findIncompatibilities(narrowRoot: unknown, wideRoot: unknown): Gap[] {
  const ids = new Map<unknown, number>();
  const idOf = (part: unknown) => ids.get(part) ?? ids.set(part, ids.size).size - 1;
  const known = new Map<string, Gap[]>();
  let steps = 0;

  function betweenSchemas(narrow: unknown[], wide: unknown[]): Gap[] {
    const [narrows, wides] = [variantsOf(narrowRoot, narrow), variantsOf(wideRoot, wide)];
    const [allowed, given] = [narrows, wides].map((all) => [...new Set(all.flatMap(jsonTypesOf))]);
    if (given!.some((kind) => !allowed!.includes(kind))) {
      return [{ path: [], narrow: describeJsonTypes(allowed!), wide: describeJsonTypes(given!) }];
    }
    // Each way to fit the wide one is held against the way to fit the narrow one that is most like it.
    return wides.flatMap((variant) =>
      jsonTypesOf(variant).flatMap((kind) => {
        const alike = narrows.filter((each) => jsonTypesOf(each).includes(kind));
        return alike.map((each) => between(each, variant, kind)).sort((a, b) => a.length - b.length)[0]!;
      }),
    );
  }

  function between(narrow: Variant, wide: Variant, kind: string): Gap[] {
    if (++steps > MOST_STEPS) throw new RangeError("Too many steps");
    const key = `${narrow.map(idOf).join()} ${wide.map(idOf).join()} ${kind}`;
    if (!known.has(key)) {
      // A schema that contains itself adds nothing the second time.
      known.set(key, []);
      const gaps = [...inValues(narrow, wide, kind), ...inParts(narrow, wide, kind)];
      known.set(key, gaps.slice(0, MOST_GAPS));
    }
    return known.get(key)!;
  }

  function inParts(narrow: Variant, wide: Variant, kind: string): Gap[] {
    const inside = (step: string, partsOf: (variant: Variant) => unknown[]) =>
      betweenSchemas(partsOf(narrow), partsOf(wide)).map((gap) => ({ ...gap, path: [step, ...gap.path] }));
    if (kind === "array") return inside("*", (variant) => valuesAt(variant, "items"));
    if (kind !== "object") return [];
    const [described, required] = [new Set(propertyNamesOf(wide)), requiredOf(wide)];
    const members = [...new Set([...propertyNamesOf(narrow), ...requiredOf(narrow), ...described])].flatMap(
      (name) => {
        const lapsed = requiredOf(narrow).includes(name) && !required.includes(name);
        if (!described.has(name) && !required.includes(name)) {
          return { path: [name], narrow: lapsed ? "required" : "optional", wide: UNDESCRIBED };
        }
        const own = inside(name, (variant) => propertySchemasOf(variant, name));
        return lapsed ? [{ path: [name], narrow: "required", wide: "optional" }, ...own] : own;
      },
    );
    return [...members, ...inside("*", (variant) => valuesAt(variant, "additionalProperties"))];
  }

  const gaps = betweenSchemas([narrowRoot], [wideRoot]);
  return [...new Map(gaps.map((gap) => [JSON.stringify(gap), gap])).values()].slice(0, MOST_GAPS);
}

function inValues(narrow: Variant, wide: Variant, kind: string): Gap[] {
  const [allowed, given] = [enumValuesOf(narrow), enumValuesOf(wide)];
  if (allowed) {
    const extra = given?.filter((option) => !allowed.includes(option));
    if (extra?.length === 0) return [];
    return [{ path: [], narrow: oneOf(allowed), wide: given ? oneOf(given) : "open to any value" }];
  }
  const gap = (keyword: string, ...values: unknown[]) => {
    const [narrow, wide] = values.map((value) =>
      value === undefined ? `without ${keyword}` : `limited by ${keyword} ${JSON.stringify(value)}`,
    );
    return { path: [], narrow: narrow!, wide: wide! };
  };
  const limits = Object.entries(LIMITS).flatMap(([keyword, [about, sign]]) => {
    const [tight, loose] = [narrow, wide].map(
      (variant) => (valuesAt(variant, keyword) as number[]).sort((a, b) => sign * (a - b))[0],
    );
    const holds = tight === undefined || (loose !== undefined && sign * (loose - tight) <= 0);
    return about !== kind || holds ? [] : gap(keyword, tight, loose);
  });
  const rules = Object.entries(RULES).flatMap(([keyword, about]) => {
    const kept = valuesAt(wide, keyword);
    const lost = valuesAt(narrow, keyword).find((rule) => rule !== false && !kept.includes(rule));
    return about !== kind || lost === undefined ? [] : gap(keyword, lost, kept[0]);
  });
  return [...limits, ...rules];
}

const oneOf = (options: string[]) =>
  options.length > 12 ? `one of ${options.length} values` : `one of ${options.join(", ")}`;
