import { compareNumber } from "lossless-json";

/** Whether a double cannot tell this number from its neighbors. */
export function isLongNumber(text: string): boolean {
  if (text.length <= 15 && !/e/i.test(text)) return false;
  const value = Number(text);
  if (!Number.isFinite(value)) return false;
  return Math.abs(value) > Number.MAX_SAFE_INTEGER || compareNumber(text, String(value)) !== 0;
}

const double = new Float64Array(1);
const bits = new BigInt64Array(double.buffer);

function adjacentDouble(value: number, direction: number): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  double[0] = value;
  bits[0]! += BigInt(direction * Math.sign(value));
  return double[0];
}

/**
 * Assigns each long number a double that no other number has, so that its digits can be found again by value. That is the
 * nearest free double: consecutive ids, which round to the same double, stay distinct and in order.
 */
export function assignPlaceholders(longNumbers: string[], otherValues: Set<number>): Map<string, number> {
  // A small integer could also be a count or an index.
  const isTaken = (value: number) => otherValues.has(value) || value === (value | 0);
  const placeholders = new Map<string, number>();
  let previous = { text: "", value: -Infinity };
  for (const text of longNumbers.toSorted((a, b) => Number(a) - Number(b) || compareNumber(a, b))) {
    let value = Number(text);
    if (value <= previous.value && compareNumber(text, previous.text) === 0) value = previous.value;
    else {
      if (isTaken(value)) value = adjacentDouble(value, compareNumber(text, String(value)));
      if (value <= previous.value) value = adjacentDouble(previous.value, 1);
      while (isTaken(value)) value = adjacentDouble(value, 1);
    }
    placeholders.set(text, value);
    previous = { text, value };
  }
  return placeholders;
}
