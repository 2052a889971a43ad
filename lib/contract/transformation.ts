const KIB = 1024;

export const TRANSFORMATION_LIMITS = {
  expressionLength: 16 * KIB,
  cpuMs: 1000,
  memoryMib: 256,
  /** A result may be twice as large as its input, and this much more. */
  extraBytes: 64 * KIB,
} as const;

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
