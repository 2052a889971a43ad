import { ERROR_STATUS, type ErrorCode } from "@/lib/contract/errors";
import { zeroFor } from "@/lib/infra/metrics";

/** The error replies that this process has given, by their code. */
export const refusals = zeroFor(Object.keys(ERROR_STATUS) as ErrorCode[]);
