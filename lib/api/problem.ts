import { STATUS_CODES } from "node:http";
import { HookhaulError } from "@/lib/contract/errors";
import type { Problem } from "@/lib/contract/schemas/problem";
import { isUnavailable } from "@/lib/platform/database/errors";
import { isDiskFull, hintFor } from "@/lib/platform/database/error-hints";
import type { Log } from "@/lib/platform/telemetry/log";
import { apiErrorCounts } from "@/lib/features/metrics/api-errors";

export function problemResponse(
  thrown: unknown,
  log: Log,
  extraHeaders: Record<string, string> = {},
): Response {
  const { status, code, message, errors, retryAfterS } = toApiError(thrown, log);
  apiErrorCounts[code]++;
  const problem: Problem = { title: STATUS_CODES[status]!, status, code, detail: message, errors };
  const headers: Record<string, string> = { "content-type": "application/problem+json", ...extraHeaders };
  if (retryAfterS) headers["retry-after"] = String(retryAfterS);
  if (code === "unauthenticated") headers["www-authenticate"] = "Bearer";
  return new Response(JSON.stringify(problem), { status, headers });
}

export function toApiError(err: unknown, log: Log): HookhaulError {
  if (err instanceof HookhaulError) return err;
  if (isUnavailable(err)) {
    log.warn(
      { reason: (err as Error).message, remedy: hintFor(err) },
      "request rejected: the database is unavailable",
    );
    const cause = isDiskFull(err) ? "The database's disk is full" : "The database is unavailable";
    return new HookhaulError(
      "unavailable",
      `${cause}, so the request may or may not have taken effect. Retry it with the same idempotency key.`,
      { retryAfterS: 2 },
    );
  }
  log.error({ err }, "request failed");
  return new HookhaulError(
    "internal_error",
    "Hookhaul could not process this request. Check the server log for the cause.",
  );
}
