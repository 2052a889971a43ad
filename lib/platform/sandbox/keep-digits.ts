import jsonata, { type Expression } from "jsonata";
import { NumberTexts } from "./number-texts";

/** The parts of JSONata's syntax tree that are used here. */
interface SyntaxNode {
  type?: string;
  value?: unknown;
  position?: number;
  steps?: SyntaxNode[];
  parts?: (string | { expression: SyntaxNode })[];
  lhs?: SyntaxNode | [key: SyntaxNode, value: SyntaxNode][];
  rhs?: SyntaxNode;
}

/** No expression can name this variable, so none can rebind it. */
const TO_TEXT = "to text";
/** JSONata's types allow only names that are strings. */
const AFTER_STEP = Symbol.for("jsonata.__evaluate_exit") as unknown as string;
/** Steps that only pass on a value which another step has found or computed. */
const PASSING_STEPS = new Set(["name", "path", "block", "condition", "bind", "wildcard", "descendant"]);

const { implementation: builtInString } = (await jsonata("$string").evaluate({})) as {
  implementation: (value: unknown, prettify?: boolean) => string | undefined;
};

export function isFunction(value: unknown): boolean {
  const { _jsonata_function, _jsonata_lambda } = (value ?? {}) as Record<string, unknown>;
  return typeof value === "function" || _jsonata_function === true || _jsonata_lambda === true;
}

/**
 * JSONata knows only doubles. This prepares a compiled expression for one run on `json`, so that the numbers which it passes
 * on can be written with their own digits.
 */
export function keepDigits(compiled: Expression, source: string, json: string): NumberTexts {
  const nodes = nodesOf(compiled.ast());
  const literals = new Map(
    nodes.filter(({ type }) => type === "number").map((node) => [node, literalText(node, source)]),
  );
  const numbers = new NumberTexts(json, [...literals.values()]);

  // The transform operator copies with $clone, and the built-in one rounds to 15 digits.
  const clone = (value: unknown) =>
    value && numbers.parse(numbers.stringify(value, (part) => (isFunction(part) ? "" : part))!);
  compiled.registerFunction("clone", clone, "<(oa)-:o>");
  if (numbers.isEmpty) return numbers;

  for (const [node, text] of literals) node.value = numbers.valueOf(text) ?? node.value;
  const toText = (value: unknown, prettify?: boolean) => {
    const text = builtInString(value, prettify);
    return text && typeof value !== "string" ? numbers.restoreIntegers(text) : text;
  };
  compiled.registerFunction("string", toText, "<x-b?:s>");
  compiled.registerFunction(TO_TEXT, toText);
  nodes.forEach(convertOperandsToText);
  compiled.assign(AFTER_STEP, followNumbers(numbers));
  return numbers;
}

function nodesOf(root: object): SyntaxNode[] {
  const found = new Set([root]);
  for (const node of found) {
    for (const child of Object.values(node))
      if (typeof child === "object" && child) found.add(child as object);
  }
  return [...found];
}

/** The tree has a literal's value and where it ends, but not its digits. */
function literalText({ value, position = 0 }: SyntaxNode, source: string): string {
  let start = position;
  while (start > 0 && /[\d.eE+-]/.test(source[start - 1]!)) start--;
  const digits = /\d+(\.\d+)?([eE][+-]?\d+)?$/.exec(source.slice(start, position))?.[0];
  return Number(digits) === Math.abs(value as number)
    ? ((value as number) < 0 ? "-" : "") + digits
    : String(value);
}

/** `&` and templates call the built-in $string directly. */
function convertOperandsToText(node: SyntaxNode): void {
  const converted = (operand: SyntaxNode) => ({
    type: "function",
    position: node.position,
    procedure: { type: "variable", value: TO_TEXT },
    arguments: [operand],
  });
  if (node.type === "binary" && node.value === "&") {
    node.lhs = converted(node.lhs as SyntaxNode);
    node.rhs = converted(node.rhs!);
  }
  if (node.type === "template") {
    for (const part of node.parts!)
      if (typeof part !== "string") part.expression = converted(part.expression);
  }
}

/** Carries a number's text from the field that a step reads to the object that a later step builds. */
function followNumbers(numbers: NumberTexts) {
  const lastRead = new Map<SyntaxNode | undefined, unknown>();
  return (node: SyntaxNode, input: unknown, _scope: unknown, result: unknown): void => {
    if (node.type === "name") lastRead.set(node, numbers.textAt(input, node.value as string));
    else if (node.type === "unary" && node.value === "{" && Array.isArray(node.lhs) && result) {
      const texts = node.lhs.map(([key, value]) => [key.value, lastRead.get(value.steps?.at(-1))]);
      numbers.setTexts(result, Object.fromEntries(texts) as Record<string, unknown>);
    } else if (node.value === ".." && Array.isArray(result))
      result.forEach((item) => numbers.markComputed(item));
    else if (!PASSING_STEPS.has(node.type!)) numbers.markComputed(result);
  };
}
