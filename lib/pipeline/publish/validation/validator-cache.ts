import type { ValidateFunction } from "ajv";
import { LRUCache } from "lru-cache";
import { compileAs, type Validator } from "./compile";
import type { Schema } from "./tasks";

/** A schema, and one of the ways to compile it. */
export interface SchemaWithMode extends Schema {
  mode: keyof Validator;
}

export const validatorCacheKey = ({ mode, hash }: SchemaWithMode) => `${mode} ${hash}`;

/**
 * It must hold what one check can need: all of a type's versions, and one of them in the other mode too. Code takes up
 * to 20 times the room of its schema, so the heap has no room for all of them in both.
 */
const compiled = new LRUCache<string, ValidateFunction>({ maxSize: 16 * 1024 * 1024 });

/** Asking counts as a use, so that compiling a check's other schemas does not push this one out. */
export const isCompiled = (form: SchemaWithMode) => compiled.get(validatorCacheKey(form)) !== undefined;

export function compileAndCache(form: SchemaWithMode): void {
  compiled.set(validatorCacheKey(form), compileAs(form.text, form.mode), { size: form.text.length + 4096 });
}

/** Compiling does not fit in the time of a check, which has to start again after it. */
export class NotCompiledError extends Error {
  constructor(readonly form: SchemaWithMode) {
    super();
  }
}

function functionOf(form: SchemaWithMode): ValidateFunction {
  const validate = compiled.get(validatorCacheKey(form));
  if (!validate) throw new NotCompiledError(form);
  return validate;
}

export const validatorOf = (schema: Schema): Validator => ({
  untilFirstError: functionOf({ ...schema, mode: "untilFirstError" }),
  get throughout() {
    return functionOf({ ...schema, mode: "throughout" });
  },
});
