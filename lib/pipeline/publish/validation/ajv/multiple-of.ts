import type { FuncKeywordDefinition } from "ajv";

/** The shortest decimal that represents a double. */
function decimalOf(value: number): { digits: bigint; exponent: number } {
  const [mantissa, power] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa!.split(".");
  return { digits: BigInt(whole! + fraction), exponent: Number(power) - fraction.length };
}

function isMultiple(divisor: number, value: number): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) return value % divisor === 0;
  if (!Number.isFinite(value) || !Number.isFinite(divisor) || divisor === 0) return value === 0;
  const [a, b] = [decimalOf(value), decimalOf(divisor)];
  const scale = 10n ** BigInt(Math.abs(a.exponent - b.exponent));
  return (a.exponent > b.exponent ? (a.digits * scale) % b.digits : a.digits % (b.digits * scale)) === 0n;
}

/** Ajv divides doubles, in which 19.99 is not a multiple of 0.01, and no tolerance suits every magnitude. */
export const MULTIPLE_OF: FuncKeywordDefinition = {
  keyword: "multipleOf",
  type: "number",
  schemaType: "number",
  errors: false,
  error: { message: ({ schema }) => `must be multiple of ${schema as number}` },
  validate: isMultiple,
};
