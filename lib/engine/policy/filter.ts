import { compareNumber } from "lossless-json";
import { RE2JS } from "re2js";
import { invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import type { RawJson } from "@/lib/contract/raw-json";

const ROOTS = ["data", "metadata", "tags", "source", "type", "version"] as const;
const OPERATORS = "eq, ne, gt, gte, lt, lte, in, nin, regex, exists";
/** For all of a filter's regexes together. Matching takes at most time in proportion to this times the text's length. */
const LARGEST_REGEX_PROGRAM = 500;
/** Program size times text length, for one event. At worst this takes about a twentieth of a second. */
const MOST_REGEX_STEPS = 4_000_000;
const LONGEST_FILTER = 16 * 1024;

/** The parts of an event that a filter can read. */
export type FilterSubject = (root: (typeof ROOTS)[number]) => RawJson | undefined;
export type Filter = (subject: FilterSubject) => boolean;
type Budget = { regexProgram: number; regexSteps: number };
type Test = (value: RawJson) => boolean;

/** Checks a filter and turns it into a function. Errors name their place, starting from `at`. */
export function compileFilter(filter: RawJson, at = "filter"): Filter {
  if (filter.text.length > LONGEST_FILTER) throw invalidField(at, "Keep a filter under 16 KiB.");
  if (filter.depth > 2 * LIMITS.filterNodes) throw invalidField(at, "This filter is nested too deeply.");
  let nodes = 0;
  const budget = { regexProgram: LARGEST_REGEX_PROGRAM, regexSteps: 0 };
  const count = <Node>(node: () => Node): Node => {
    if (++nodes > LIMITS.filterNodes) throw invalidField(at, `Use at most ${LIMITS.filterNodes} nodes.`);
    return node();
  };

  function compileNode(node: RawJson, place: string): Filter {
    if (node.kind !== "object")
      throw invalidField(place, 'Give an object, such as {"data.amount": {"gte": 1000}}.');
    if (["field", "operator", "value"].some((key) => node.children.has(key))) {
      return count(() => compileCondition(node, place, budget));
    }
    const parts = [...node.children].flatMap(([key, value]) => compileMember(key, value, `${place}.${key}`));
    return (subject) => parts.every((part) => part(subject));
  }

  function compileMember(key: string, value: RawJson, place: string): Filter[] {
    if (key === "not") {
      const inner = count(() => compileNode(value, place));
      return [(subject) => !inner(subject)];
    }
    if (key === "all" || key === "any") {
      if (value.kind !== "array") throw invalidField(place, "Give an array of filters.");
      const parts = count(() =>
        [...value.children].map(([index, part]) => compileNode(part, `${place}.${index}`)),
      );
      return key === "all" ? parts : [(subject) => parts.some((part) => part(subject))];
    }
    if (value.kind !== "object") return [count(() => comparison(key, "eq", value, place, budget))];
    if (value.children.size === 0) throw invalidField(place, `Give one of the operators ${OPERATORS}.`);
    return [...value.children].map(([operator, operand]) =>
      count(() => comparison(key, operator, operand, `${place}.${operator}`, budget)),
    );
  }

  const root = compileNode(filter, at);
  return (subject) => {
    budget.regexSteps = MOST_REGEX_STEPS;
    // An event that costs too much to decide is sent: the receiver can drop it, but could not get it back.
    return root(subject) || budget.regexSteps < 0;
  };
}

function compileCondition({ children }: RawJson, place: string, budget: Budget): Filter {
  const [field, operator, value] = ["field", "operator", "value"].map((key) => children.get(key));
  if (field?.kind !== "string" || operator?.kind !== "string" || !value || children.size > 3) {
    throw invalidField(place, "Give exactly field, operator and value, the first two as strings.");
  }
  return comparison(stringOf(field), stringOf(operator), value, place, budget);
}

function comparison(
  field: string,
  operator: string,
  operand: RawJson,
  place: string,
  budget: Budget,
): Filter {
  const [name, ...path] = field.split(".");
  const root = ROOTS.find((known) => known === name);
  if (!root)
    throw invalidField(place, `Start the field ${JSON.stringify(field)} with one of ${ROOTS.join(", ")}.`);
  const negated =
    operator === "ne" || operator === "nin" || (operator === "exists" && operand.text === "false");
  const test = testFor(operator, operand, place, budget);
  return (subject) => {
    const value = path.reduce((parent, key) => parent?.children.get(key), subject(root));
    // `tags` is a set: it passes when any one of them does.
    const passes = value && (test(value) || (field === "tags" && [...value.children.values()].some(test)));
    return Boolean(passes) !== negated;
  };
}

const ORDERS: Record<string, number[]> = { gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0] };

/** For `ne`, `nin` and `exists: false`, gives the test that they negate. */
function testFor(operator: string, operand: RawJson, place: string, budget: Budget): Test {
  const refuse = (wanted: string) => invalidField(place, `Give ${operator} ${wanted}.`);
  switch (operator) {
    case "eq":
    case "ne":
      return (value) => equal(value, operand);
    case "in":
    case "nin": {
      if (operand.kind !== "array") throw refuse("an array");
      const options = [...operand.children.values()];
      return (value) => options.some((option) => equal(value, option));
    }
    case "gt":
    case "gte":
    case "lt":
    case "lte":
      if (operand.kind !== "number" && operand.kind !== "string") throw refuse("a number or a string");
      return (value) => value.kind === operand.kind && ORDERS[operator]!.includes(order(value, operand));
    case "exists":
      if (operand.text !== "true" && operand.text !== "false") throw refuse("true or false");
      return () => true;
    case "regex": {
      if (operand.kind !== "string") throw refuse("a string");
      const regex = compileRegex(stringOf(operand), place, budget);
      return (value) =>
        value.kind === "string" &&
        (budget.regexSteps -= regex.programSize() * value.text.length) >= 0 &&
        regex.test(stringOf(value));
    }
    default:
      throw invalidField(place, `${JSON.stringify(operator)} is not an operator. Use one of ${OPERATORS}.`);
  }
}

function compileRegex(pattern: string, place: string, budget: Budget): RE2JS {
  let regex: RE2JS | undefined;
  try {
    if (pattern.length <= LARGEST_REGEX_PROGRAM) regex = RE2JS.compile(pattern);
  } catch (error) {
    throw invalidField(
      place,
      `Use RE2 syntax, without lookaround or back-references (${(error as Error).message}).`,
    );
  }
  if (regex && (budget.regexProgram -= regex.programSize()) >= 0) return regex;
  throw invalidField(
    place,
    "This filter's regexes are too large. Shorten them, or lower their repeat counts.",
  );
}

const stringOf = (value: RawJson) => JSON.parse(value.text) as string;

/** Of two numbers or two strings. Numbers are compared by their digits, which doubles would round. */
function order(left: RawJson, right: RawJson): number {
  if (left.kind === "number") return compareNumber(left.text, right.text);
  const [a, b] = [stringOf(left), stringOf(right)];
  return a < b ? -1 : Number(a > b);
}

function equal(left: RawJson, right: RawJson): boolean {
  if (left.text === right.text) return true;
  if (left.kind !== right.kind || left.kind === "literal") return false;
  if (left.kind === "number" || left.kind === "string") return order(left, right) === 0;
  return (
    left.children.size === right.children.size &&
    [...right.children].every(
      ([key, child]) => left.children.has(key) && equal(left.children.get(key)!, child),
    )
  );
}
