const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** More than a full batch has. A body of millions of tiny values would take gigabytes to split. */
const MOST_PARTS_AHEAD = 50_000;

/**
 * Valid JSON, kept as the text it came in. Parsing it and writing it again would reorder keys and round numbers,
 * so its parts are found by their offsets instead.
 */
export class RawJson {
  private parts: Map<string, RawJson> | undefined;
  private knownDepth: number | undefined;

  /** `text` must be valid JSON with no white space around it; `RawJson.parse` checks that. */
  constructor(readonly text: string) {}

  static parse(text: string): RawJson {
    JSON.parse(text);
    return new RawJson(text.trim());
  }

  get kind(): "object" | "array" | "string" | "number" | "literal" {
    const first = this.text[0]!;
    if (first === "{") return "object";
    if (first === "[") return "array";
    if (first === '"') return "string";
    return "tfn".includes(first) ? "literal" : "number";
  }

  /** An object's members by key, or an array's items by index. Of two equal keys the last counts, as in JSON.parse. */
  get children(): Map<string, RawJson> {
    return (this.parts ??= RawJson.scan(this.text, 0, 1).parts ?? new Map());
  }

  /** For an object or an array. It splits no more than that many. */
  hasMoreChildrenThan(most: number): boolean {
    this.parts ??= RawJson.scan(this.text, 0, 1, { parts: most }).parts;
    return (this.parts?.size ?? Infinity) > most;
  }

  /** How many objects and arrays lie inside each other. */
  get depth(): number {
    return (this.knownDepth ??= scanValue(this.text, 0).depth);
  }

  /**
   * The value at `start`, split `levels` deep. Each character is read once, however many levels there are.
   * A value that has more parts than the budget is left whole, to be split when its children are asked for.
   */
  static scan(text: string, start: number, levels: number, budget = { parts: Infinity }): RawJson {
    const isObject = text[start] === "{";
    if (levels === 0 || !(isObject || text[start] === "[")) {
      const { end, depth } = scanValue(text, start);
      const whole = new RawJson(text.slice(start, end));
      whole.knownDepth = depth;
      return whole;
    }
    const parts = new Map<string, RawJson>();
    let at = skipSpace(text, start + 1);
    while (text[at] !== "}" && text[at] !== "]") {
      if (--budget.parts < 0) return RawJson.scan(text, start, 0);
      let key = String(parts.size);
      if (isObject) {
        const keyEnd = endOfString(text, at);
        key = JSON.parse(text.slice(at, keyEnd)) as string;
        at = skipSpace(text, skipSpace(text, keyEnd) + 1);
      }
      const part = RawJson.scan(text, at, levels - 1, budget);
      parts.set(key, part);
      at = skipSpace(text, at + part.text.length);
      if (text[at] === ",") at = skipSpace(text, at + 1);
    }
    const split = new RawJson(text.slice(start, at + 1));
    split.parts = parts;
    return split;
  }
}

function skipSpace(text: string, at: number): number {
  while (text.charCodeAt(at) <= 0x20) at++;
  return at;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); ; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

const SCALAR = /[\w+.-]+/y;

function scanValue(text: string, start: number): { end: number; depth: number } {
  SCALAR.lastIndex = start;
  if (SCALAR.test(text)) return { end: SCALAR.lastIndex, depth: 0 };
  let at = start;
  let open = 0;
  let depth = 0;
  do {
    const code = text.charCodeAt(at);
    at = code === QUOTE ? endOfString(text, at) : at + 1;
    if (code === 0x7b || code === 0x5b) depth = Math.max(depth, ++open);
    else if (code === 0x7d || code === 0x5d) open--;
  } while (open > 0);
  return { end: at, depth };
}

interface Keeping {
  nulls?: boolean;
  /** For a caller that refuses a longer array anyway: its items are left as JSON.parse gives them. */
  mostItems?: number;
}

/** JSON.parse, except that the values at `paths` stay RawJson. In a path, `*` stands for every item of an array. */
export function parseKeeping(text: string, paths: readonly string[], options: Keeping = {}): unknown {
  const value: unknown = JSON.parse(text);
  if (paths.length === 0) return value;
  const steps = paths.map((path) => path.split("."));
  const levels = Math.max(...steps.map(({ length }) => length));
  const source = RawJson.scan(text, skipSpace(text, 0), levels, { parts: MOST_PARTS_AHEAD });
  for (const path of steps) keep(value, source, path, options);
  return value;
}

function keep(value: unknown, source: RawJson, [step, ...rest]: string[], options: Keeping): void {
  const { nulls = true, mostItems = Infinity } = options;
  if (source.kind !== (step === "*" ? "array" : "object")) return;
  if (Array.isArray(value) && value.length > mostItems) return;
  const parent = value as Record<string, unknown>;
  for (const key of step === "*" ? Object.keys(parent) : [step!]) {
    const child = source.children.get(key);
    if (!child || (!nulls && child.text === "null")) continue;
    if (rest.length === 0) parent[key] = child;
    else keep(parent[key], child, rest, options);
  }
}

const PLACEHOLDER = `raw-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}-`;
const PLACEHOLDERS = new RegExp(`"${PLACEHOLDER}(\\d+)"`, "g");

/** JSON.stringify, except that RawJson is written as it is. */
export function stringifyKeeping(
  value: unknown,
  replacer?: (part: unknown, parent: unknown, key: string) => unknown,
): string {
  const kept: string[] = [];
  const text = JSON.stringify(value, function (this: unknown, key, given: unknown) {
    const part = replacer ? replacer(given, this, key) : given;
    return part instanceof RawJson ? PLACEHOLDER + (kept.push(part.text) - 1) : part;
  });
  return kept.length > 0 ? text.replace(PLACEHOLDERS, (_match, index: string) => kept[Number(index)]!) : text;
}
