import type { z } from "zod";
import { HookhaulError, invalidFields, type FieldError } from "./errors";

const MAX_ERRORS = 50;

export class ValidationError extends HookhaulError {
  /** A private field, which the log does not write out. */
  readonly #value: unknown;

  constructor(errors: FieldError[], value: unknown) {
    super("invalid_request", invalidFields(errors).message, { errors });
    this.#value = value;
  }

  /** The rejected value. */
  get value(): unknown {
    return this.#value;
  }
}

/** Parses `value`, or throws a 422 that names each bad field, prefixed with `rootField`. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  rootField?: string,
): z.output<Schema> {
  const result = schema.safeParse(value, { error: plainMessage });
  if (result.success) return result.data;
  throw new ValidationError(
    fieldErrors(result.error.issues, rootField ? [rootField] : []).slice(0, MAX_ERRORS),
    value,
  );
}

function fieldErrors(issues: z.core.$ZodIssue[], parent: PropertyKey[]): FieldError[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({
        field: [...path, key].join("."),
        message: "There is no such field. Check its spelling, or leave it out.",
      }));
    }
    if (issue.code === "invalid_key") return fieldErrors(issue.issues, path);
    // The union option that fails only on nested fields is the option that the caller intended.
    const intended = issue.code === "invalid_union" && issue.errors.find(areAllNested);
    return intended ? fieldErrors(intended, path) : [{ field: path.join("."), message: issue.message }];
  });
}

const areAllNested = (issues: z.core.$ZodIssue[]) =>
  issues.every((issue) => issue.path.length > 0 || issue.code === "unrecognized_keys");

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  boolean: "true or false",
  array: "an array",
  object: "an object",
  record: "an object",
};

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "This is required.";
      return `Give ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}.`;
    case "invalid_value":
      return `Use one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}.`;
    case "too_big":
      return `Give at most ${amount(issue.maximum, issue.origin)}.`;
    case "too_small":
      return `Give at least ${amount(issue.minimum, issue.origin)}.`;
    default:
      return undefined;
  }
}

function amount(count: number | bigint, origin: string): string {
  const unit = { string: " character", array: " item" }[origin];
  return `${count.toLocaleString("en")}${unit ?? ""}${unit && count !== 1 ? "s" : ""}`;
}
