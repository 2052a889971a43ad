import { RawJson, stringifyWithRawJson } from "@/lib/contract/raw-json";

export const OPERATORS = {
  eq: "is",
  ne: "is not",
  gt: "is greater than",
  gte: "is at least",
  lt: "is less than",
  lte: "is at most",
  in: "is one of",
  nin: "is none of",
  regex: "matches regex",
  exists: "is present",
  missing: "is missing",
};

export interface Condition {
  field: string;
  operator: keyof typeof OPERATORS;
  /** As typed. */
  value: string;
}

/** The filters that the builder can show: one flat list of comparisons. */
export interface Conditions {
  join: "all" | "any";
  list: Condition[];
}

export const BLANK: Condition = { field: "", operator: "eq", value: "" };

export function tryParseJson(text: string): RawJson | undefined {
  try {
    return RawJson.parse(text);
  } catch {
    return undefined;
  }
}

const quoted = (text: string) => new RawJson(JSON.stringify(text));
const GROUPED_NUMBER = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
const parseValue = (text: string) =>
  tryParseJson(GROUPED_NUMBER.test(text.trim()) ? text.replaceAll(",", "") : text) ?? quoted(text.trim());

export const takesValue = ({ operator }: Condition) => operator !== "exists" && operator !== "missing";

/** Input is read as JSON if it is valid JSON or a number such as 1,000, and as a string otherwise. */
export function operandOf({ operator, value }: Condition): RawJson {
  if (operator === "exists" || operator === "missing") return new RawJson(String(operator === "exists"));
  if (operator === "regex") return quoted(value);
  if (operator !== "in" && operator !== "nin") return parseValue(value);
  const whole = tryParseJson(value);
  if (whole?.kind === "array") return whole;
  // A comma between quotes belongs to its item.
  const items = (value.match(/(?:"(?:[^"\\]|\\.)*"|[^,])+/g) ?? []).filter((item) => item.trim());
  return new RawJson(stringifyWithRawJson(items.map(parseValue)));
}

/** Why the value cannot be saved as typed: it is missing, or could be read in two ways. */
export function problemOf(condition: Condition): string | undefined {
  const { operator } = condition;
  const value = condition.value.trim();
  if (!takesValue(condition)) return undefined;
  if (operator === "regex") return condition.value ? undefined : "Enter a regular expression.";
  if (/^,*$/.test(value)) return 'Enter a value, or "" for empty text.';
  if (tryParseJson(value)) return undefined;
  if (operator === "in" || operator === "nin") {
    return /\d,\d{3}(?!\d)/.test(value.replace(/"(?:[^"\\]|\\.)*"/g, ""))
      ? "Put a space after each comma that separates values, and write numbers without commas, such as 1000, 2500."
      : undefined;
  }
  const isOrdered = operator !== "eq" && operator !== "ne";
  const looksNumeric = (isOrdered ? /^[-+]?\p{Sc}?\s*[\d.][\d\s.,'_]*[\p{Sc}%]?$/u : /^-?\d[\d.]*,\d+$/).test(
    value,
  );
  return looksNumeric && !GROUPED_NUMBER.test(value)
    ? "Write the number as in 1000.5, or put it in quotation marks to compare it as text."
    : undefined;
}

/** Empty where there is no condition. */
export function filterTextOf({ join, list }: Conditions): string {
  const nodes = list.map((condition) => ({
    field: condition.field.trim(),
    operator: condition.operator === "missing" ? "exists" : condition.operator,
    value: operandOf(condition),
  }));
  return nodes.length > 0 ? stringifyWithRawJson({ [join]: nodes }) : "";
}

/** Undefined for a filter that the builder cannot show without changing its meaning. */
export function conditionsOf(text: string): Conditions | undefined {
  if (text.trim() === "") return { join: "all", list: [] };
  const filter = tryParseJson(text);
  if (!filter) return undefined;
  const [key, nodes] = (filter.children.size === 1 && [...filter.children][0]) || [];
  const join = key === "any" ? "any" : "all";
  const groups = (key === join && nodes?.kind === "array" ? [...nodes.children.values()] : [filter]).map(
    comparisonsIn,
  );
  if (join === "any" && (groups.length === 0 || groups.some((group) => group.length !== 1))) return undefined;
  const list = groups.flat();
  return list.every((condition) => condition !== undefined) ? { join, list } : undefined;
}

function comparisonsIn({ kind, children }: RawJson): (Condition | undefined)[] {
  if (kind !== "object") return [undefined];
  const [field, operator, value] = ["field", "operator", "value"].map((key) => children.get(key));
  if (field ?? operator ?? value) {
    if (field?.kind !== "string" || operator?.kind !== "string" || !value || children.size > 3)
      return [undefined];
    return [conditionOf(JSON.parse(field.text) as string, JSON.parse(operator.text) as string, value)];
  }
  return [...children].flatMap(([field, test]) => {
    if (["all", "any", "not"].includes(field)) return [undefined];
    if (test.kind !== "object") return [conditionOf(field, "eq", test)];
    if (test.children.size === 0) return [undefined];
    return [...test.children].map(([operator, operand]) => conditionOf(field, operator, operand));
  });
}

function conditionOf(field: string, name: string, operand: RawJson): Condition | undefined {
  if (!Object.hasOwn(OPERATORS, name) || name === "missing" || field !== field.trim()) return undefined;
  const operator =
    name === "exists" && operand.text === "false" ? "missing" : (name as Condition["operator"]);
  const bare = operand.kind === "string" ? (JSON.parse(operand.text) as string) : "";
  const items =
    operand.kind === "array" ? [...operand.children.values()].map(({ text }) => text).join(", ") : "";
  const minified = (json: RawJson) => json.text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1");
  // The simplest form that fits on one line and reads back as the same operand.
  return [bare, items, minified(operand)]
    .map((value) => ({ field, operator, value }))
    .find(
      (each) =>
        !/[\r\n]/.test(each.value) && !problemOf(each) && minified(operandOf(each)) === minified(operand),
    );
}

/** Such as `data.amount is at least 1000`, or the JSON itself. */
export function describeFilter(text: string): string {
  const conditions = conditionsOf(text);
  const words = conditions?.list.map((condition) =>
    [condition.field, OPERATORS[condition.operator], takesValue(condition) ? operandOf(condition).text : ""]
      .join(" ")
      .trim(),
  );
  return words?.join(conditions?.join === "any" ? " or " : " and ") || text;
}
