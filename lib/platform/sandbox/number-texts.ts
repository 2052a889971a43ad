import { RawJson, stringifyWithRawJson } from "@/lib/contract/raw-json";
import { assignPlaceholders, isLongNumber } from "./placeholders";

/** Strings are matched too, so that the digits inside them are skipped. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

type Members = Record<string, unknown>;

/** Remembers how the numbers of a JSON document were written, while they are handled as doubles. */
export class NumberTexts {
  /** The double for each number that JSON.stringify would not write back as it was. */
  private readonly values = new Map<string, number>();
  private readonly longTexts = new Map<number, string>();
  /** Such as 1.10. A value that the document writes in two ways is not here, and is found only by its position. */
  private readonly shortTexts = new Map<number, string>();
  /** For an object or an array, a copy that has those numbers as strings. */
  private readonly quotedCopies = new WeakMap<object, Members>();

  /** `literals` are further numbers that may be compared with the document's. */
  constructor(json: string, literals: string[]) {
    const texts = (json.match(STRING_OR_NUMBER) ?? []).filter((token) => token[0] !== '"');
    texts.push(...literals.filter(isLongNumber));
    if (texts.every(survivesRoundTrip)) return;

    const long: string[] = [];
    const seen = new Set<number>();
    for (const text of new Set(texts)) {
      const value = Number(text);
      if (isLongNumber(text)) long.push(text);
      else {
        if (!survivesRoundTrip(text)) this.values.set(text, value);
        if (seen.has(value)) this.shortTexts.delete(value);
        else if (this.values.has(text)) this.shortTexts.set(value, text);
        seen.add(value);
      }
    }
    for (const [text, value] of assignPlaceholders(long, seen)) {
      this.values.set(text, value);
      this.longTexts.set(value, text);
    }
  }

  /** Whether plain JSON.parse and JSON.stringify keep every number. */
  get isEmpty(): boolean {
    return this.values.size === 0;
  }

  valueOf(text: string): number | undefined {
    return this.values.get(text);
  }

  parse(json: string): unknown {
    if (this.isEmpty) return JSON.parse(json);
    const quoted = json.replace(STRING_OR_NUMBER, (token) => (this.values.has(token) ? `"${token}"` : token));
    return this.link(JSON.parse(json), JSON.parse(quoted));
  }

  private link(value: unknown, quoted: unknown): unknown {
    if (typeof value === "number" && typeof quoted === "string") return this.values.get(quoted);
    if (typeof value !== "object" || value === null) return value;
    const [members, texts] = [value as Members, quoted as Members];
    this.quotedCopies.set(value, texts);
    const keys = Array.isArray(value) ? value.keys() : Object.keys(value);
    for (const key of keys) members[key] = this.link(members[key], texts[key]);
    return value;
  }

  textAt(parent: unknown, key: string): unknown {
    return this.quotedCopies.get(parent as object)?.[key];
  }

  /** For an object that was built from the document's values. */
  setTexts(object: object, texts: Members): void {
    this.quotedCopies.set(object, texts);
  }

  /** A count of 1 must not be written as 1.0 because the document has a price of 1.0. */
  markComputed(value: unknown): void {
    if (Number.isInteger(value)) this.shortTexts.delete(value as number);
  }

  /** `replacer` sees each value first. */
  stringify(document: unknown, replacer: (value: unknown) => unknown): string | undefined {
    return stringifyWithRawJson(document, (original, parent, key) => {
      const value = replacer(original);
      if (typeof value !== "number" || this.isEmpty) return value;
      const textAtKey = this.textAt(parent, key) as string;
      const text =
        this.values.get(textAtKey) === value
          ? textAtKey
          : (this.longTexts.get(value) ?? this.shortTexts.get(value));
      return text === undefined ? value : new RawJson(text);
    });
  }

  /** Puts the digits of long integers back into JSON that was written from doubles. */
  restoreIntegers(json: string): string {
    return json.replace(STRING_OR_NUMBER, (token) => {
      const value = Number(token);
      return (Math.abs(value) > Number.MAX_SAFE_INTEGER && this.longTexts.get(value)) || token;
    });
  }
}

const survivesRoundTrip = (text: string) => String(Number(text)) === text;
