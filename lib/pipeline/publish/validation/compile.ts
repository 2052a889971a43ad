import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { HookhaulError, invalidField, invalidFields, type FieldError } from "@/lib/contract/errors";
import { flattenReferences } from "./flatten-references";
import { linearRegex } from "./ajv/linear-regex";
import { patchAjvKeywords } from "./ajv/patch-keywords";
import { parsePointer } from "./json-pointer";
import { BrokenReferenceError, unresolvedReference } from "./references";

const MOST_ERRORS = 20;
/** Gathering every error takes Ajv time by the square of their number, so longer JSON gets only its first. */
const LONGEST_LISTED = 16 * 1024;
const LONGEST_MESSAGE = 300;
/** How often a check may follow a `$ref`. */
const STEPS = { always: 10_000, perCharacter: 100 };

/** With no `loadSchema`, a `$ref` can only point into the schema itself. */
const OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  inlineRefs: false,
  validateSchema: false,
  // Tidying the generated code is a fifth of a compilation, during which other checks wait.
  code: { optimize: false, regExp: Object.assign(linearRegex, { code: "linearRegex" }) },
};

const DIALECTS = new Map([
  ["json-schema.org/draft/2020-12/schema", Ajv2020],
  ["spec.openapis.org/oas/3.1/dialect/base", Ajv2020],
  ["json-schema.org/draft/2019-09/schema", Ajv2019],
  ["json-schema.org/draft-07/schema", Ajv],
]);

const OLDER_DIALECT = /^https?:\/\/json-schema\.org\/(draft-0[346]\/)?schema#?$/;

/** The schema may be valid, but it uses something that Hookhaul cannot check events against. */
export class UnsupportedSchemaError extends HookhaulError {
  constructor(message: string) {
    super("invalid_request", message, { errors: [{ field: "schema", message }] });
  }
}

function dialectOf($schema: unknown) {
  if ($schema === undefined) return Ajv2020;
  const dialect = typeof $schema === "string" && DIALECTS.get($schema.replace(/^https?:\/\/|#$/g, ""));
  if (dialect) return dialect;
  const remedy = "Name JSON Schema 2020-12, 2019-09 or draft-07 in $schema, or leave it out.";
  if (typeof $schema === "string" && OLDER_DIALECT.test($schema)) throw new UnsupportedSchemaError(remedy);
  throw invalidField("schema.$schema", remedy);
}

/** `$async` is Ajv's own, and would make every check pass. */
function parse(text: string) {
  const parsed = JSON.parse(text) as Record<string, unknown> | boolean;
  if (typeof parsed === "boolean") return { Dialect: Ajv2020, schema: parsed };
  const { $schema, $async: _async, ...schema } = parsed;
  return { Dialect: dialectOf($schema), schema };
}

class OutOfSteps extends Error {}
let stepsLeft = 0;

/**
 * Ajv makes a function of each target of a `$ref`, which ends by setting its own `errors`. Where targets refer to others
 * more than once, both the calls and the errors grow exponentially.
 */
function meter(part: ValidateFunction): void {
  let kept: ErrorObject[] | null = null;
  Object.defineProperty(part, "errors", {
    get: () => kept,
    set(errors: ErrorObject[] | null) {
      if (--stepsLeft < 0) throw new OutOfSteps();
      kept = errors && errors.length > MOST_ERRORS ? errors.slice(0, MOST_ERRORS) : errors;
    },
  });
}

/** Finding every error means going on into each alternative that has already failed, which can take exponential time. */
export interface Validator {
  untilFirstError: ValidateFunction;
  throughout: ValidateFunction;
}

export const compileSchema = (text: string): Validator => ({
  untilFirstError: compileAs(text, "untilFirstError"),
  throughout: compileAs(text, "throughout"),
});

export function compileAs(text: string, mode: keyof Validator): ValidateFunction {
  const { Dialect, schema } = parse(text);
  try {
    // An instance for each, so that no schema can see another's `$id`.
    const ajv = addFormats(new Dialect({ ...OPTIONS, allErrors: mode === "throughout" }));
    const reading = { isDraft7: Dialect === Ajv, resolveUri: ajv.opts.uriResolver.resolve };
    const flat = typeof schema === "boolean" ? schema : flattenReferences(schema, reading);
    patchAjvKeywords(ajv, flat);
    const validate = ajv.compile(flat);
    for (const part of ajv.scope.get().validate ?? []) meter(part as ValidateFunction);
    return validate;
  } catch (error) {
    if (error instanceof RangeError) {
      throw new UnsupportedSchemaError(
        "It nests too deep, or has thousands of members in one object. Split it with $ref.",
      );
    }
    const { message, missingRef } = error as Error & { missingRef?: string };
    if (missingRef !== undefined) throw invalidField("schema", `${unresolvedReference(missingRef)}.`);
    if (error instanceof BrokenReferenceError) throw invalidField("schema", `${message}.`);
    throw new UnsupportedSchemaError(`${message}.`);
  }
}

const judges = new Map<unknown, Pick<Ajv, "validateSchema" | "errors">>();

/** Refuses what is not a JSON Schema. */
export function checkSyntax(text: string): void {
  const { Dialect, schema } = parse(text);
  if (!judges.has(Dialect)) judges.set(Dialect, new Dialect(OPTIONS));
  const judge = judges.get(Dialect)!;
  if (!judge.validateSchema(schema)) throw invalidFields(explain(judge.errors!.slice(0, 1), "schema"));
}

/** JSON that is parsed once, however many schemas it is held against. */
interface Subject {
  value: unknown;
  characters: number;
  steps: number;
}

export const parseInstance = (json: string): Subject => ({
  value: JSON.parse(json),
  characters: json.length,
  steps: STEPS.always + STEPS.perCharacter * json.length,
});

export const isValid = (validator: Validator, { value, steps }: Subject): boolean =>
  errorsBy(validator.untilFirstError, value, steps)?.length === 0;

/** Where it does not fit, by paths that start with `root`. */
export function validationErrors(
  validator: Validator,
  { value, characters, steps }: Subject,
  root: string,
): FieldError[] {
  const first = errorsBy(validator.untilFirstError, value, steps);
  if (first?.length === 0) return [];
  if (first) {
    const all = characters > LONGEST_LISTED ? [] : errorsBy(validator.throughout, value, steps);
    return explain(all?.length ? all : first, root);
  }
  const message = `Checking it follows a $ref over ${steps.toLocaleString("en")} times. Have an admin simplify the schema's nested alternatives.`;
  return [{ field: root, message }];
}

/** Undefined if it runs out of steps. */
function errorsBy(validate: ValidateFunction, value: unknown, steps: number): ErrorObject[] | undefined {
  stepsLeft = steps;
  try {
    return validate(value) ? [] : validate.errors!;
  } catch (error) {
    if (error instanceof OutOfSteps) return undefined;
    if (!(error instanceof RangeError)) throw error;
    throw invalidField("schema", "A $ref in the schema leads back to itself without end. Break the loop.");
  }
}

function explain(errors: ErrorObject[], root: string): FieldError[] {
  return errors.slice(0, MOST_ERRORS).map(({ instancePath, params, message }) => {
    const steps = parsePointer(instancePath);
    const unknown = (params.additionalProperty ?? params.unevaluatedProperty) as string | undefined;
    const at = (...last: string[]) => [root, ...steps, ...last].join(".");
    if ("missingProperty" in params) {
      return { field: at(params.missingProperty as string), message: "The schema requires this." };
    }
    if (unknown !== undefined) return { field: at(unknown), message: "The schema has no such field." };
    const allowed: unknown = "allowedValue" in params ? params.allowedValue : params.allowedValues;
    const values = allowed === undefined ? "" : `: ${JSON.stringify(allowed)}`;
    return { field: at(), message: `It ${message}${values}`.slice(0, LONGEST_MESSAGE) + "." };
  });
}
