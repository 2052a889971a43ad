export const ERROR_STATUS = {
  invalid_json: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  idempotency_conflict: 409,
  too_large: 413,
  unsupported_media_type: 415,
  invalid_request: 422,
  limit_reached: 422,
  rate_limited: 429,
  internal_error: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

export interface FieldError {
  field: string;
  message: string;
}

/** An error that the caller can act on. The message gives the cause and how to fix it. */
export class HookhaulError extends Error {
  override readonly name = "HookhaulError";
  readonly errors: FieldError[] | undefined;
  readonly retryAfterS: number | undefined;

  constructor(
    readonly code: ErrorCode,
    detail: string,
    extra: { errors?: FieldError[]; retryAfterS?: number } = {},
  ) {
    super(detail);
    this.errors = extra.errors;
    this.retryAfterS = extra.retryAfterS;
  }

  get status(): number {
    return ERROR_STATUS[this.code];
  }
}

export function notFound(kind: string, id: string): HookhaulError {
  return new HookhaulError(
    "not_found",
    `There is no ${kind} ${JSON.stringify(id)}. Check the id, and that your API key has access to this ${kind}.`,
  );
}

export function invalidFields(errors: FieldError[], code: ErrorCode = "invalid_request"): HookhaulError {
  const named = errors.slice(0, 3).map(({ field, message }) => (field ? `${field}: ${message}` : message));
  const more = errors.length > named.length ? ` (and ${errors.length - named.length} more)` : "";
  return new HookhaulError(code, named.join(" ") + more, { errors });
}

export function invalidField(field: string, message: string, code?: ErrorCode): HookhaulError {
  return invalidFields([{ field, message }], code);
}

export const conflict = (detail: string) => new HookhaulError("conflict", detail);
export const forbidden = (detail: string) => new HookhaulError("forbidden", detail);
export const unauthenticated = (detail: string) => new HookhaulError("unauthenticated", detail);
export const limitReached = (detail: string) => new HookhaulError("limit_reached", detail);
