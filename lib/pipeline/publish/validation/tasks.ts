import type { FieldError } from "@/lib/contract/errors";
import { isValid, validationErrors, parseInstance } from "./compile";
import { validatorOf } from "./validator-cache";
import { inspect } from "./inspect-schema";
import { readOpenApi } from "./openapi";

export interface Schema {
  hash: string;
  text: string;
}

export interface ValidationInput {
  /** Such as "events.17.data". */
  field: string;
  data: string;
  /** It must fit one of them. */
  schemas: Schema[];
}

/** What is wrong with the first event that fits none of its schemas, by the first of them. */
function check(events: ValidationInput[]): FieldError[] {
  for (const { field, data, schemas } of events) {
    const subject = parseInstance(data);
    if (schemas.some((schema) => isValid(validatorOf(schema), subject))) continue;
    return validationErrors(validatorOf(schemas[0]!), subject, field);
  }
  return [];
}

export const TASKS = { check, inspect, readOpenApi };
