import type { FieldError } from "@/lib/contract/errors";
import { fits, misfits, subjectOf } from "./compile";
import { validatorOf } from "./compiled";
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
