import type { ValidateFunction } from "ajv";
import { LRUCache } from "lru-cache";
import type { FieldError } from "@/lib/contract/errors";
import { runWithTimeLimit } from "@/lib/platform/async/time-limit";
import { compileSchema, isValid, parseInstance, validationErrors, type ErrorMode } from "./compile";
import { taskHandler } from "./task-handler";

/** One check can need all versions of an event type, none of which the thread has compiled yet. */
const COMPILE_TIMEOUT_MS = 120_000;

export interface Schema {
  hash: string;
  text: string;
}

export interface EventToValidate {
  /** Such as "events.17.data". */
  field: string;
  data: string;
  /** The data must match at least one schema. */
  schemas: Schema[];
}

export interface ValidationInput {
  events: EventToValidate[];
  timeoutMs: number;
}

/** Holds all versions of any one event type. Compiled code takes up to 20 times the memory of its schema. */
const cache = new LRUCache<string, ValidateFunction>({ maxSize: 16 * 1024 * 1024 });

function validatorsFor(schemas: Schema[], mode: ErrorMode): Map<Schema, ValidateFunction | undefined> {
  const keyOf = ({ hash }: Schema) => `${mode} ${hash}`;
  const validators = new Map([...new Set(schemas)].map((schema) => [schema, cache.get(keyOf(schema))]));
  const missing = [...validators.keys()].filter((schema) => !validators.get(schema));
  if (missing.length === 0) return validators;
  runWithTimeLimit(COMPILE_TIMEOUT_MS, () => {
    for (const schema of missing) {
      validators.set(schema, compileSchema(schema.text, mode));
      cache.set(keyOf(schema), validators.get(schema), { size: schema.text.length + 4096 });
    }
  });
  return validators;
}

/** Returns the errors of the first event that matches none of its schemas, according to its first schema. */
function validateEvents({ events, timeoutMs }: ValidationInput): FieldError[] {
  const validators = validatorsFor(
    events.flatMap(({ schemas }) => schemas),
    "firstError",
  );
  const invalid = runWithTimeLimit(timeoutMs, () =>
    events.find(({ data, schemas }) => {
      const instance = parseInstance(data);
      return !schemas.some((schema) => isValid(validators.get(schema)!, instance));
    }),
  );
  if (!invalid) return [];
  const schema = invalid.schemas[0]!;
  const modes = {
    firstError: validators.get(schema)!,
    allErrors: validatorsFor([schema], "allErrors").get(schema)!,
  };
  return runWithTimeLimit(timeoutMs, () =>
    validationErrors(modes, parseInstance(invalid.data), invalid.field),
  );
}

// The first check on a thread would otherwise pay for loading the code that it runs.
const sample = { hash: "", text: '{"properties":{"a":{"pattern":"^b+"}}}' };
validateEvents({
  events: [{ field: "", data: '{"a":"a"}', schemas: [sample] }],
  timeoutMs: COMPILE_TIMEOUT_MS,
});

export default taskHandler(validateEvents);
