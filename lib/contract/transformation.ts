const KIB = 1024;

export const TRANSFORMATION_LIMITS = {
  expressionLength: 16 * KIB,
  cpuMs: 1000,
  memoryMib: 256,
  /** A result may be twice as large as its input, and this much more. */
  extraBytes: 64 * KIB,
} as const;

/** How the error starts for an expression that does not parse, and so cannot be saved. */
export const INVALID_EXPRESSION = "The expression is not valid JSONata";

/** Why an attempt sent nothing. All but the last are caused by the expression. */
export const TRANSFORMATION_ERROR_TYPES = [
  "transformation_error",
  "transformation_timeout",
  "transformation_memory",
  "transformation_unavailable",
] as const;

export type TransformationErrorType = (typeof TRANSFORMATION_ERROR_TYPES)[number];

export const isTransformationError = (errorType: string | null | undefined) =>
  TRANSFORMATION_ERROR_TYPES.some((type) => type === errorType);
