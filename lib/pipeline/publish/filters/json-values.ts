import { splitNumber } from "lossless-json";
import type { RawJson } from "@/lib/contract/raw-json";

/** Below this length, decoding a value again costs less than caching it. */
const CACHED_LENGTH = 200;

/** Thousands of comparisons may read one long value, so the value is decoded only once. */
function cached<Result>(decode: (value: RawJson) => Result): (value: RawJson) => Result {
  const cache = new WeakMap<RawJson, Result>();
  return (value) => {
    if (value.text.length < CACHED_LENGTH) return decode(value);
    if (!cache.has(value)) cache.set(value, decode(value));
    return cache.get(value)!;
  };
}

export const stringOf = cached(({ text }) => JSON.parse(text) as string);

const numberOf = cached(({ text }) => splitNumber(text));

/** The same for two strings, numbers or literals exactly when they are equal. */
const scalarKeyOf = cached((value) => {
  if (value.kind === "string") return `"${stringOf(value)}`;
  if (value.kind !== "number") return value.text;
  const { sign, digits, exponent } = numberOf(value);
  return `${sign}${digits}e${exponent}`;
});

const isContainer = ({ kind }: RawJson) => kind === "object" || kind === "array";

const compare = <Value>(left: Value, right: Value) => (left < right ? -1 : Number(left > right));

/** Takes two numbers or two strings. Numbers are compared by their digits, which doubles would round. */
export function compareJsonValues(left: RawJson, right: RawJson): number {
  if (left.kind === "string") return compare(stringOf(left), stringOf(right));
  const [a, b] = [numberOf(left), numberOf(right)];
  const signOf = ({ sign, digits }: typeof a) => (sign ? -1 : Number(digits !== "0"));
  return (
    compare(signOf(a), signOf(b)) ||
    signOf(a) * (compare(a.exponent, b.exponent) || compare(a.digits, b.digits))
  );
}

function equal(left: RawJson, right: RawJson): boolean {
  if (left.kind !== right.kind) return false;
  if (!isContainer(left)) return scalarKeyOf(left) === scalarKeyOf(right);
  if (left.children.size !== right.children.size) return false;
  for (const [key, child] of right.children) {
    if (!left.children.has(key) || !equal(left.children.get(key)!, child)) return false;
  }
  return true;
}

/** A set of JSON values. Finding a string or a number takes one lookup, however many members there are. */
export class JsonSet {
  private readonly scalars: Set<string>;
  private readonly containers: RawJson[];
  /** How many values `has` may compare for one lookup. */
  readonly cost: number;

  constructor(members: RawJson[]) {
    this.scalars = new Set(members.filter((member) => !isContainer(member)).map(scalarKeyOf));
    this.containers = members.filter(isContainer);
    this.cost = 1 + this.containers.length;
  }

  has(value: RawJson): boolean {
    if (isContainer(value)) return this.containers.some((member) => equal(value, member));
    return this.scalars.has(scalarKeyOf(value));
  }
}
