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
const LARGEST_REGEX_PROGRAM = 500;
/** For one filter on one event. At worst this takes about a tenth of a second. */
const MOST_STEPS = 4_000_000;
/** Comparing one element under `[*]` takes about as long as this many steps of a regex. */
const ELEMENT_STEPS = 20;
/** First without regexes and `[*]`, then only on short values, so that the cheapest conditions decide if they can. */
const BUDGETS = [0, MOST_STEPS / 100, MOST_STEPS];
const LONGEST_FILTER = 16 * 1024;

/** The parts of an event that a filter can read. */
export type FilterSubject = (root: (typeof ROOTS)[number]) => RawJson | undefined;
/** Undefined when the answer depends on a condition that is over budget. */
export type FilterResult = boolean | undefined;
export type Filter = (subject: FilterSubject) => FilterResult;

type Budget = { steps: number };
type Condition = (subject: FilterSubject, budget: Budget) => FilterResult;
/** `cost` is in comparisons. */
type Test = { cost: number; run: (value: RawJson, budget: Budget) => FilterResult };

/** Checks a new filter and turns it into a function. Errors name their place. */
export function compileFilter(filter: RawJson): Filter {
  if (filter.text.length > LONGEST_FILTER) throw invalidField("filter", "Keep a filter under 16 KiB.");
  if (filter.depth > 2 * LIMITS.filterNodes)
    throw invalidField("filter", "This filter is nested too deeply.");
  return compile(filter, checkedPath);
}

/** A filter that was accepted once must not fail a publish, so its size and its paths are not checked again. */
export function compileStoredFilter(text: string | null): Filter | undefined {
  if (text === null) return undefined;
  return compile(new RawJson(text), (field) => parsePath(field) ?? field.split("."));
}

function checkedPath(field: string, place: string): PathStep[] {
  const refuse = (problem: string) => invalidField(place, `The field ${JSON.stringify(field)} ${problem}`);
  const path = parsePath(field);
  if (!path) {
    throw refuse('is not a valid path. Write steps as .key, ["any key"], [0], or [*] for any element.');
  }
  if (!ROOTS.some((root) => root === path[0])) throw refuse(`must start with one of ${ROOTS.join(", ")}.`);
  if (path.length > 1 && TEXT_ROOTS.includes(path[0]!)) {
    throw refuse(`can never match, because ${String(path[0])} is a string. Compare the whole string.`);
  }
  return path;
}

function compile(filter: RawJson, pathOf: (field: string, place: string) => PathStep[]): Filter {
  let nodes = 0;
  const regexes = { programSize: 0 };
  const count = <Node>(node: () => Node): Node => {
    if (++nodes > LIMITS.filterNodes)
      throw invalidField("filter", `Use at most ${LIMITS.filterNodes} nodes.`);
    return node();
  };

  function compileNode(node: RawJson, place: string): Condition {
    if (node.kind !== "object")
      throw invalidField(place, 'Give an object, such as {"data.amount": {"gte": 1000}}.');
    const [field, operator, value] = ["field", "operator", "value"].map((key) => node.children.get(key));
    if (field ?? operator ?? value) {
      if (field?.kind !== "string" || operator?.kind !== "string" || !value || node.children.size > 3) {
        throw invalidField(place, "Give exactly field, operator and value, the first two as strings.");
      }
      return compileComparison(stringOf(field), stringOf(operator), value, place);
    }
    const parts = [...node.children].flatMap(([key, value]) => compileMember(key, value, `${place}.${key}`));
    return (subject, budget) => not(some(parts, (part) => not(part(subject, budget))));
  }

  function compileMember(key: string, value: RawJson, place: string): Condition[] {
    if (key === "not") {
      const inner = count(() => compileNode(value, place));
      return [(subject, budget) => not(inner(subject, budget))];
    }
    if (key === "all" || key === "any") {
      if (value.kind !== "array") throw invalidField(place, "Give an array of filters.");
      const parts = count(() =>
        [...value.children].map(([index, part]) => compileNode(part, `${place}.${index}`)),
      );
      return key === "all" ? parts : [(subject, budget) => some(parts, (part) => part(subject, budget))];
    }
    if (value.kind !== "object") return [compileComparison(key, "eq", value, place)];
    if (value.children.size === 0) throw invalidField(place, `Give one of the operators ${OPERATORS}.`);
    return [...value.children].map(([operator, operand]) =>
      compileComparison(key, operator, operand, `${place}.${operator}`),
    );
  }

  function compileComparison(field: string, operator: string, operand: RawJson, place: string): Condition {
    const path = count(() => pathOf(field, place));
    const passes = anyValueAt(path, testFor(operator, operand, place, regexes));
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

/** True if any item passes. Otherwise undefined if any item is undecided. */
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
    // `tags` is a set: it passes when any one of them does.
    return some([value, ...value.children.values()], (tag) => test.run(tag, budget));
  };
}

const ORDERS: Record<string, number[]> = { gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0] };

/** For `ne`, `nin` and `exists: false`, gives the test that they negate. */
function testFor(operator: string, operand: RawJson, place: string, regexes: { programSize: number }): Test {
  const refuse = (wanted: string) => invalidField(place, `Give ${operator} ${wanted}.`);
  switch (operator) {
    case "eq":
    case "ne":
      return isAmong([operand]);
    case "in":
    case "nin":
      if (operand.kind !== "array") throw refuse("an array");
      return isAmong([...operand.children.values()]);
    case "gt":
    case "gte":
    case "lt":
    case "lte":
      if (operand.kind !== "number" && operand.kind !== "string") throw refuse("a number or a string");
      return {
        cost: 1,
        run: (value) =>
          value.kind === operand.kind && ORDERS[operator]!.includes(compareJsonValues(value, operand)),
      };
    case "exists":
      if (operand.text !== "true" && operand.text !== "false") throw refuse("true or false");
      return { cost: 1, run: () => true };
    case "regex": {
      if (operand.kind !== "string") throw refuse("a string");
      const regex = compileRegex(stringOf(operand), place, regexes);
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
      throw invalidField(place, `${JSON.stringify(operator)} is not an operator. Use one of ${OPERATORS}.`);
  }
}

function isAmong(options: RawJson[]): Test {
  const set = new JsonSet(options);
  return { cost: set.cost, run: (value) => set.has(value) };
}

function compileRegex(pattern: string, place: string, regexes: { programSize: number }): RE2JS {
  let regex: RE2JS | undefined;
  try {
    if (pattern.length <= LARGEST_REGEX_PROGRAM) regex = RE2JS.compile(pattern);
  } catch (error) {
    throw invalidField(
      place,
      `Use RE2 syntax, without lookaround or back-references (${(error as Error).message}).`,
    );
  }
  if (regex && (regexes.programSize += regex.programSize()) <= LARGEST_REGEX_PROGRAM) return regex;
  throw invalidField(
    place,
    "This filter's regexes are too large. Shorten them, or lower their repeat counts.",
  );
}
