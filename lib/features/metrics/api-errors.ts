import { ERROR_STATUS, type ErrorCode } from "@/lib/contract/errors";
import { zeroCounters } from "@/lib/platform/telemetry/metrics";

/** The error replies that this process has given, by their code. */
export const apiErrorCounts = zeroCounters(Object.keys(ERROR_STATUS) as ErrorCode[]);
