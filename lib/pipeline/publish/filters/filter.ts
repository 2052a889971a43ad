import { RE2JS } from "re2js";
import { invalidField } from "@/lib/contract/errors";
import { ANY_ELEMENT, parsePath, type PathStep } from "@/lib/contract/filter-path";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson } from "@/lib/contract/raw-json";
import { JsonSet, compareJsonValues, stringOf } from "./json-values";

const ROOTS = ["data", "metadata", "tags", "source", "type", "version"] as const;
const TEXT_ROOTS: PathStep[] = ["source", "type", "version"];
const OPERATORS = "eq, ne, gt, gte, lt, lte, in, nin, regex, exists";
/** For all of a filter's regexes together. Matching takes at most time in proportion to this times the text's length. */
const MAX_REGEX_PROGRAM = 500;
/** For one filter on one event. At worst this takes about a tenth of a second. */
const MAX_STEPS = 4_000_000;
/** Comparing one element under `[*]` takes about as long as this many steps of a regex. */
const ELEMENT_STEPS = 20;
/** First without regexes and `[*]`, then only on short values, so that the cheapest conditions decide if they can. */
const BUDGETS = [0, MAX_STEPS / 100, MAX_STEPS];
const MAX_FILTER_LENGTH = 16 * 1024;

/** The parts of an event that a filter can read. */
export type FilterSubject = (root: (typeof ROOTS)[number]) => RawJson | undefined;
/** Undefined when the result depends on a condition that exceeded the filter limit. */
export type FilterResult = boolean | undefined;
export type Filter = (subject: FilterSubject) => FilterResult;

type Budget = { steps: number };
type Condition = (subject: FilterSubject, budget: Budget) => FilterResult;
/** `cost` is in comparisons. */
type Test = { cost: number; run: (value: RawJson, budget: Budget) => FilterResult };

/** Validates and compiles a new filter. Each error has the path of the invalid part. */
export function compileFilter(filter: RawJson): Filter {
  if (filter.text.length > MAX_FILTER_LENGTH)
    throw invalidField("filter", "The filter is larger than 16 KiB. Shorten the filter.");
  if (filter.depth > 2 * LIMITS.filterNodes)
    throw invalidField("filter", "This filter is nested too deeply.");
  return compile(filter, checkedPath);
}

/** A filter that was accepted once must not fail a publish, so its size and its paths are not checked again. */
export function compileStoredFilter(text: string | null): Filter | undefined {
  if (text === null) return undefined;
  return compile(new RawJson(text), (field) => parsePath(field) ?? field.split("."));
}

function checkedPath(field: string, errorPath: string): PathStep[] {
  const invalid = (problem: string) =>
    invalidField(errorPath, `The field ${JSON.stringify(field)} ${problem}`);
  const path = parsePath(field);
  if (!path) {
    throw invalid('is not a valid path. Write steps as .key, ["any key"], [0], or [*] for any element.');
  }
  if (!ROOTS.some((root) => root === path[0])) throw invalid(`must start with one of ${ROOTS.join(", ")}.`);
  if (path.length > 1 && TEXT_ROOTS.includes(path[0]!)) {
    throw invalid(`can never match, because ${String(path[0])} is a string. Compare the whole string.`);
  }
  return path;
}

function compile(filter: RawJson, pathOf: (field: string, errorPath: string) => PathStep[]): Filter {
  let nodes = 0;
  const regexes = { programSize: 0 };
  const count = <Node>(node: () => Node): Node => {
    if (++nodes > LIMITS.filterNodes)
      throw invalidField(
        "filter",
        `A filter can have at most ${LIMITS.filterNodes} nodes. Remove some conditions.`,
      );
    return node();
  };

  function compileNode(node: RawJson, errorPath: string): Condition {
    if (node.kind !== "object")
      throw invalidField(errorPath, 'A filter must be an object, such as {"data.amount": {"gte": 1000}}.');
    const [field, operator, value] = ["field", "operator", "value"].map((key) => node.children.get(key));
    if (field ?? operator ?? value) {
      if (field?.kind !== "string" || operator?.kind !== "string" || !value || node.children.size > 3) {
        throw invalidField(
          errorPath,
          "A condition must have exactly field, operator and value, and the first two must be strings.",
        );
      }
      return compileComparison(stringOf(field), stringOf(operator), value, errorPath);
    }
    const parts = [...node.children].flatMap(([key, value]) =>
      compileMember(key, value, `${errorPath}.${key}`),
    );
    return (subject, budget) => not(some(parts, (part) => not(part(subject, budget))));
  }

  function compileMember(key: string, value: RawJson, errorPath: string): Condition[] {
    if (key === "not") {
      const inner = count(() => compileNode(value, errorPath));
      return [(subject, budget) => not(inner(subject, budget))];
    }
    if (key === "all" || key === "any") {
      if (value.kind !== "array")
        throw invalidField(errorPath, `The value of ${key} must be an array of filters.`);
      const parts = count(() =>
        [...value.children].map(([index, part]) => compileNode(part, `${errorPath}.${index}`)),
      );
      return key === "all" ? parts : [(subject, budget) => some(parts, (part) => part(subject, budget))];
    }
    if (value.kind !== "object") return [compileComparison(key, "eq", value, errorPath)];
    if (value.children.size === 0)
      throw invalidField(errorPath, `The condition has no operator. Use one of ${OPERATORS}.`);
    return [...value.children].map(([operator, operand]) =>
      compileComparison(key, operator, operand, `${errorPath}.${operator}`),
    );
  }

  function compileComparison(
    field: string,
    operator: string,
    operand: RawJson,
    errorPath: string,
  ): Condition {
    const path = count(() => pathOf(field, errorPath));
    const passes = anyValueAt(path, testFor(operator, operand, errorPath, regexes));
    const negated =
      operator === "ne" || operator === "nin" || (operator === "exists" && operand.text === "false");
    return negated ? (subject, budget) => not(passes(subject, budget)) : passes;
  }

  const root = compileNode(filter, "filter");
  return (subject) => {
    for (const steps of BUDGETS) {
      const result = root(subject, { steps });
      if (result !== undefined) return result;
    }
    return undefined;
  };
}

const not = (result: FilterResult) => (result === undefined ? undefined : !result);

/** True if any item passes. Otherwise undefined if any item's result is undefined. */
function some<Item>(items: Iterable<Item>, test: (item: Item) => FilterResult): FilterResult {
  let result: FilterResult = false;
  for (const item of items) {
    const passes = test(item);
    if (passes) return true;
    if (passes === undefined) result = undefined;
  }
  return result;
}

/** Work that does not fit is skipped, which leaves the budget to the other conditions. */
function spend(budget: Budget, steps: number): boolean {
  if (steps > budget.steps) return false;
  budget.steps -= steps;
  return true;
}

function anyValueAt([root, ...path]: PathStep[], test: Test): Condition {
  function visit(value: RawJson | undefined, depth: number, budget: Budget): FilterResult {
    for (; value && depth < path.length; depth++) {
      const step = path[depth]!;
      if (step === ANY_ELEMENT) {
        if (!spend(budget, value.children.size * test.cost * ELEMENT_STEPS)) return undefined;
        return some(value.children.values(), (child) => visit(child, depth + 1, budget));
      }
      value = value.children.get(step);
    }
    return value ? test.run(value, budget) : false;
  }

  return (subject, budget) => {
    const value = subject(root as (typeof ROOTS)[number]);
    if (root !== "tags" || path.length > 0 || !value) return visit(value, 0, budget);
    // `tags` is a set, which passes when any tag passes.
    return some([value, ...value.children.values()], (tag) => test.run(tag, budget));
  };
}

const ORDERS: Record<string, number[]> = { gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0] };

/** For `ne`, `nin` and `exists: false`, returns the test that the operator negates. */
function testFor(
  operator: string,
  operand: RawJson,
  errorPath: string,
  regexes: { programSize: number },
): Test {
  const invalid = (wanted: string) => invalidField(errorPath, `The operator ${operator} takes ${wanted}.`);
  switch (operator) {
    case "eq":
    case "ne":
      return isAmong([operand]);
    case "in":
    case "nin":
      if (operand.kind !== "array") throw invalid("an array");
      return isAmong([...operand.children.values()]);
    case "gt":
    case "gte":
    case "lt":
    case "lte":
      if (operand.kind !== "number" && operand.kind !== "string") throw invalid("a number or a string");
      return {
        cost: 1,
        run: (value) =>
          value.kind === operand.kind && ORDERS[operator]!.includes(compareJsonValues(value, operand)),
      };
    case "exists":
      if (operand.text !== "true" && operand.text !== "false") throw invalid("true or false");
      return { cost: 1, run: () => true };
    case "regex": {
      if (operand.kind !== "string") throw invalid("a string");
      const regex = compileRegex(stringOf(operand), errorPath, regexes);
      return {
        cost: 1,
        run(value, budget) {
          if (value.kind !== "string") return false;
          return spend(budget, regex.programSize() * value.text.length)
            ? regex.test(stringOf(value))
            : undefined;
        },
      };
    }
    default:
      throw invalidField(
        errorPath,
        `${JSON.stringify(operator)} is not an operator. Use one of ${OPERATORS}.`,
      );
  }
}

function isAmong(options: RawJson[]): Test {
  const set = new JsonSet(options);
  return { cost: set.cost, run: (value) => set.has(value) };
}

function compileRegex(pattern: string, errorPath: string, regexes: { programSize: number }): RE2JS {
  let regex: RE2JS | undefined;
  try {
    if (pattern.length <= MAX_REGEX_PROGRAM) regex = RE2JS.compile(pattern);
  } catch (error) {
    throw invalidField(
      errorPath,
      `The regex is not valid. Use RE2 syntax, without lookaround or back-references (${(error as Error).message}).`,
    );
  }
  if (regex && (regexes.programSize += regex.programSize()) <= MAX_REGEX_PROGRAM) return regex;
  throw invalidField(
    errorPath,
    "This filter's regexes are too large. Shorten them, or lower their repeat counts.",
  );
}
