import { ERROR_STATUS, type ErrorCode } from "@/lib/contract/errors";
import { zeroCounters } from "@/lib/platform/telemetry/metrics";

/** This process's error responses, by error code. */
export const apiErrorCounts = zeroCounters(Object.keys(ERROR_STATUS) as ErrorCode[]);
