import { LRUCache } from "lru-cache";
import type { FieldError } from "@/lib/contract/errors";
import { compile, fits, misfits, subjectOf, type Validator } from "./compile";
import { inspect } from "./inspect";
import { readOpenApi } from "./openapi";

export interface Schema {
  hash: string;
  text: string;
}

export interface Check {
  /** Such as "events.17.data". */
  field: string;
  data: string;
  /** It must fit one of them. */
  schemas: Schema[];
}

export const compiled = new LRUCache<string, Validator, string>({
  maxSize: 16 * 1024 * 1024,
  memoMethod(_hash, _stale, { context: text, options }) {
    options.size = 2 * (text.length + 4096);
    return compile(text);
  },
});

export const validatorOf = ({ hash, text }: Schema) => compiled.memo(hash, { context: text });

/** What is wrong with the first event that fits none of its schemas, by the first of them. */
function check(events: Check[]): FieldError[] {
  for (const { field, data, schemas } of events) {
    const subject = subjectOf(data);
    if (schemas.some((schema) => fits(validatorOf(schema), subject))) continue;
    return misfits(validatorOf(schemas[0]!), subject, field);
  }
  return [];
}

export const TASKS = { check, inspect, readOpenApi };
