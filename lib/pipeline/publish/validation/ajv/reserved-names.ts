import { isObject } from "@/lib/pipeline/publish/validation/json-pointer";

const BY_NAME = ["properties", "patternProperties", "dependentSchemas", "dependentRequired", "dependencies"];

/** Ajv skips the rules for a `__proto__`, and takes a value's `constructor` for its class when it compares two. */
export function rejectReservedNames(keyword: string, value: unknown): void {
  if (BY_NAME.includes(keyword) && isObject(value) && Object.hasOwn(value, "__proto__")) {
    throw new Error(`Its ${keyword} cannot name "__proto__". Use patternProperties with "^__proto__$"`);
  }
  if (["const", "enum"].includes(keyword) && /[{,]"constructor":[[{]/.test(JSON.stringify(value))) {
    throw new Error(
      `Its ${keyword} cannot compare a "constructor" that is an object or array. Use properties`,
    );
  }
}
