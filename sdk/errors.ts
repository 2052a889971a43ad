import type { ErrorCode, FieldError } from "@/lib/contract/errors";
import type { Problem } from "@/lib/contract/schemas/problem";

/** A reply other than 2xx. `code` is missing when it came from something in between, such as a proxy. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly code: ErrorCode | undefined;
  readonly errors: FieldError[];

  constructor(
    readonly status: number,
    problem?: Partial<Problem>,
    /** When the same request may succeed. */
    readonly retryAfterS?: number,
  ) {
    super(problem?.detail ?? `The server answered with status ${status}.`);
    this.code = problem?.code;
    this.errors = problem?.errors ?? [];
  }
}

/** No whole reply came. The request may or may not have taken effect. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
}
